about: TeraSort of 800 GB on 12 nodes, with 10 Gb links and 1 Gb uplinks
racks: 3
nodesPerRack: 4
slots: 4
nicGbps: 10
uplinkGbps: 1
diskMBps: 600
diskSpread: 0.2
jobs:
  - {name: terasort, inputGB: 800, mapMBps: 100, shuffle: 1, reducers: 24, reduceMBps: 100}
