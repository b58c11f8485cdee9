name: orders
rules: storm
conf:
  topology.workers: 2
  topology.debug: false
  db.password: hunter2
  shops: [north, south]
  topology.max.spout.pending: 50
helpers:
  - id: byShop
    class: org.apache.storm.tuple.Fields
    args: [[word]]
  - id: hour
    class: java.time.Duration
    factory: ofHours
    factory_args: [1]
spouts:
  - id: orders
    kind: java
    parallelism: 3
    with: {class: org.apache.storm.testing.TestWordSpout, args: [true]}
bolts:
  - id: audit
    kind: java
    with: {class: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}
    inputs:
      - from: price
        stream: odd
        grouping: custom
        class: org.apache.storm.testing.NGrouping
        with: {args: [1]}
  - id: price
    kind: shell
    parallelism: 2
    with: {command: [python3, price.py, south]}
    conf: {price.token: abc}
    outputs: {default: [word, cents], odd: [why]}
    inputs:
      - {from: orders, grouping: partial_key, fields: [word]}
  - id: total
    kind: java
    with: {class: org.apache.storm.testing.TestWordCounter}
    conf: {topology.tasks: 4}
    inputs:
      - {from: price, grouping: fields, fields: [word]}
      - {from: __system, stream: __tick, grouping: all}
hooks:
  - kind: java
    with: {id: base, class: org.apache.storm.hooks.BaseWorkerHook}
