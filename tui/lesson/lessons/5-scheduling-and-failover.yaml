version: 1
title: Scheduling and failover
about: Ask why a task is where it is, then lose its machine
virtual: true
topology: |
  name: failover
  conf: {topology.workers: 3, topology.max.spout.pending: 100}
  spouts:
    - id: source
      outputs: {default: [n]}
  bolts:
    - id: work
      parallelism: 4
      with: {cost: 2ms}
      inputs:
        - {from: source}
steps:
  - say: >
      Each *supervisor* is a machine with slots, each slot holds one *worker*, and a worker runs
      tasks. Press `s` to submit, then `3` to see them.
    until: status == "active" && screen == "Cluster"
  - say: >
      Five tasks of yours and two of nimbus's share three workers. Press `w` to replay the
      assignment: `←` and `→` go task by task, with the criterion that decided.
    until: shows("placement 7 of 7")
  - say: >
      Now lose a machine. Press `esc`, then `!`, choose *kill a supervisor*, and pick *node1*.
    until: supervisors < 3
  - say: >
      Nobody tells nimbus that its tasks died: it finds out when their heartbeats stop. Press
      `shift+tab` for the Timeline, and wait. This clock is virtual, and `>` speeds it up.
    until: '"monitor" in events && healthy'
  - say: >
      The monitor moved the dead worker's tasks to a free slot, and the others stayed put. Add a
      machine: `!`, *add or resize a supervisor*, `enter`.
    until: supervisors >= 3
  - say: >
      Nothing moves to it: Storm never disturbs a healthy topology unasked. Press `B` to rebalance,
      set *workers* to `4`, look at the preview, and press `y`.
    until: workers >= 4 && status == "active"
end: >
  A rebalance rests the spouts, assigns again, and restarts the workers that changed. The tuples
  lost with node1 time out and are replayed: that is the next lesson, through `ctrl+e`.
