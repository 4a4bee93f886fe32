about: a busy cluster with no topology script, whose counters call every remote map rack-local
racks: 4
nodesPerRack: 10
slots: 8
uplinkGbps: 1
diskSpread: 0.2
topology: false
tenants: {busy: 1, taskSeconds: 20, trafficMBps: 20}
jobs:
  - {name: report, count: 50, everySeconds: 60, inputGB: 5, mapMBps: 25, shuffle: 0.05, reducers: 2, reduceMBps: 25}
