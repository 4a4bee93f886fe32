about: one node of 20 is ten times slower
racks: 2
nodesPerRack: 10
slots: 4
uplinkGbps: 10
diskSpread: 0.2
nodes:
  node07: {slowdown: 10}
jobs:
  - {name: sessions, count: 10, everySeconds: 600, inputGB: 30, mapMBps: 10, shuffle: 0.3, reducers: 60, reduceMBps: 10}
