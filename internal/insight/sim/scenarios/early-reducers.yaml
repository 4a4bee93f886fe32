about: more reducers than slots, which start at 5% of the maps and have little to fetch
racks: 3
nodesPerRack: 4
slots: 4
uplinkGbps: 1
diskSpread: 0.2
jobs:
  - {name: count, count: 5, everySeconds: 600, inputGB: 200, mapMBps: 25, shuffle: 0.02, reducers: 96}
settings:
  mapreduce.job.reduce.slowstart.completedmaps: 0.05
  yarn.app.mapreduce.am.job.reduce.rampup.limit: 0.5
