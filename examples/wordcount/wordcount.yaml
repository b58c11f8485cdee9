# The first topology anyone writes: read lines, split them into words, count each word.
name: wordcount
conf:
  topology.workers: 2
  topology.max.spout.pending: 200   # lines in flight; the spout waits when this many are not yet acked

spouts:
  - id: lines
    kind: file
    # Slowed down to be watched. Remove rate for full speed; repeat: -1 never ends.
    with: {path: storm.txt, repeat: 40, rate: 150}

bolts:
  - id: split
    kind: split
    parallelism: 2
    with: {field: line}
    inputs:
      - {from: lines}   # shuffle: any task can split any line

  - id: count
    kind: count
    parallelism: 2
    with: {by: [word]}
    # No bolt reads the counts, so each task logs its largest at the end. To keep
    # them all, add: {id: save, kind: write, with: {path: counts.csv}, inputs: [{from: count}]}
    ignore: [stream-unconsumed]
    inputs:
      # Equal words must meet in one task. Try shuffle here, and read the warning.
      - {from: split, grouping: fields, fields: [word]}
