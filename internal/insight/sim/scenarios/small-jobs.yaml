about: jobs of 10 maps on 100 nodes that other tenants keep full
racks: 5
nodesPerRack: 20
slots: 8
nicGbps: 10
uplinkGbps: 2
diskMBps: 600
diskSpread: 0.2
tenants: {busy: 1, taskSeconds: 20, trafficMBps: 20}
jobs:
  - {name: report, count: 100, everySeconds: 20, inputGB: 1.342, mapMBps: 25, shuffle: 0.05, reducers: 1, reduceMBps: 25}
