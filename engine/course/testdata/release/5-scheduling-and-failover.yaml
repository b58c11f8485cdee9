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
      Five tasks of yours and two of nimbus's share three workers. Press `w` to see why the
      selected task is where it is, and go back through the assignment with `←`, to its first placement.
    until: shows("placement 1 of 7")
    screen: Cluster
  - say: >
      `→` goes forward again. Now lose a machine: press `esc`, then `!`, choose *kill a supervisor*, and pick any.
    until: supervisors < 3
    screen: Cluster
  - say: >
      Nobody tells nimbus that its tasks died: it finds out when their heartbeats stop. Press
      `shift+tab` for the Timeline, and wait. This clock is virtual, and `>` speeds it up.
    until: '"monitor" in events && healthy'
    screen: Cluster
  - say: >
      The monitor moved the dead worker's tasks to a free slot, and the others stayed put. Add a
      machine: `!`, *add or resize a supervisor*, `enter`.
    until: supervisors >= 3
    screen: Cluster
  - say: >
      Nothing moves to it: Storm never disturbs a healthy topology unasked. Press `B` to rebalance,
      set *workers* to `4`, press `enter` for a preview, and then `y`.
    until: workers >= 4 && status == "active"
    screen: Cluster
slips:
  - when: 'step >= 2 && status in ["", "killed"]'
    say: >
      The topology is not running. Press `s` to submit it, and `R` if asked.
  - when: 'step == 4 && supervisors == 0'
    say: >
      No machine is left. Add one: `!`, *add or resize a supervisor*, `enter`.
  - when: 'step == 4 && healthy && "monitor" not in events'
    say: >
      Every worker is well. Kill a supervisor that runs one, with `!`.
end: >
  A rebalance rests the spouts, assigns again, and restarts the workers that changed. The tuples
  lost with node1 time out and are replayed: that is the next lesson, through `ctrl+e`.
