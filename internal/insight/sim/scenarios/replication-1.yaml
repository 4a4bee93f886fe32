about: input with one replica, of which four nodes hold three times their share and two hold none
racks: 3
nodesPerRack: 8
slots: 4
uplinkGbps: 1
diskSpread: 0.2
nodes:
  node01: {data: 3}
  node02: {data: 3}
  node03: {data: 3}
  node09: {data: 3}
  node23: {data: 0}
  node24: {data: 0}
jobs:
  - {name: scan, count: 5, everySeconds: 600, inputGB: 200, mapMBps: 50, shuffle: 0.01, reducers: 8}
settings:
  dfs.replication: 1
