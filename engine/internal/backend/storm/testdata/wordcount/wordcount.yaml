# Word count by way of every sort of component, and of the groupings that Storm
# does not take as they are. OUTPUT is filled in once, for both clusters.
name: wordcount
delivery: at-least-once
conf:
  topology.workers: 2
  topology.max.spout.pending: 100
  topology.message.timeout.secs: 600   # a replay would count twice
  topology.stats.sample.rate: 1.0
  db.password: hunter2
resources: multilang
spouts:
  - id: lines
    kind: file
    parallelism: 2
    with: {path: "book/*.txt"}
bolts:
  - id: split
    kind: split
    parallelism: 2
    conf: {topology.tasks: 3}
    with: {field: line}
    inputs: [{from: lines}]
  - id: lower
    kind: shell
    with: {command: [python3, lower.py, "'$(x) "], env: {MARK: "é\"`"}}
    outputs: {default: [word]}
    inputs: [{from: split}]
  - id: relay
    kind: java
    parallelism: 2
    with: {class: peer.Relay, args: [words, 7]}
    outputs: {default: [word]}
    inputs: [{from: lower, grouping: partial_key, fields: [word]}]
  - id: deal
    outputs: {default: {fields: [word], direct: true}}
    inputs: [{from: relay, grouping: local_or_shuffle}]
  - id: dealt
    parallelism: 2
    outputs: {default: [word]}
    inputs: [{from: deal, grouping: direct}]
  - id: count
    kind: count
    parallelism: 2
    conf: {topology.tick.tuple.freq.secs: 1}
    with: {by: [word], every: 300ms}
    inputs: [{from: dealt, grouping: fields, fields: [word]}]
  - id: save
    kind: write
    parallelism: 2
    with: {path: OUTPUT}
    inputs: [{from: count}]
