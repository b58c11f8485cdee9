# A count that outlives its worker. Submit it, kill the worker that has a tally
# task, and watch: the task restarts from its last checkpoint, and the votes that
# came after it are replayed. Remove "stateful" and try again, and they are gone.
name: stateful
conf:
  topology.workers: 2
  topology.message.timeout.secs: 5              # lost votes are replayed this soon
  topology.state.checkpoint.interval.ms: 500

spouts:
  - id: votes
    kind: generate
    with:
      rate: 500
      count: 2000   # remove this for time to experiment
      fields:
        name: {choice: {Gale: 5, Squall: 3, Zephyr: 2}}   # by weight

bolts:
  - id: tally
    kind: count
    parallelism: 2
    # This adds a checkpoint spout, and a $checkpoint stream through every bolt.
    # A vote is acked only once a checkpoint that holds it is committed.
    stateful: true
    with: {by: [name], every: 1s}
    inputs:
      - {from: votes, grouping: fields, fields: [name]}

  - id: print
    kind: write
    with: {path: "-"}
    inputs:
      - {from: tally}
