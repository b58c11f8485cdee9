config:
  topology.workers: 9
  topology.max.spout.pending: 50
