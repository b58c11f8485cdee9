# Settings that Nimbus keeps in another form than the file's, or not at all.
name: from-flux
config:
  topology.workers: 1
  topology.stats.sample.rate: 0.05
  topology.worker.max.heap.size.mb: 1024
  topology.environment: {b: "2", a: "1", zz: "3"}
  topology.kryo.register: [java.util.Date]
spouts:
  - {id: words, className: org.apache.storm.testing.TestWordSpout, constructorArgs: [false], cpuLoad: 20, onHeapMemoryLoad: 64}
bolts:
  - {id: count, className: org.apache.storm.testing.TestWordCounter, parallelism: 2, numTasks: 4}
  - id: upper
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, upper.py], [word]]
streams:
  - {from: words, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: words, to: upper, grouping: {type: SHUFFLE}}
