version: 1
title: Acking and a replay storm
about: Follow a tuple tree, drown a topology in replays, and cure it
virtual: true
topology: |
  name: orders
  conf:
    topology.max.spout.pending: 2000
    topology.message.timeout.secs: 5
  spouts:
    - id: orders
      with: {rate: 200}
      outputs: {default: [order]}
  bolts:
    - id: price
      with: {cost: 1ms, fanout: 2}
      outputs: {default: [order]}
      inputs:
        - {from: orders}
    - id: save
      with: {cost: 1ms}
      inputs:
        - {from: price}
steps:
  - say: >
      Each spout tuple starts a *tree* of tuples, and is done once all of them are acked.
      Press `s` to submit, `4` to watch, and `t` to trace some trees.
    until: shows("✓ acked")
  - say: >
      Each tuple's id is XORed in when it is sent and again when it is acked, so zero means
      done; `pgdn` shows it. Then press `esc` and `!`, choose *slow or fail a bolt*, and slow *price* by `20ms`.
    until: measured("price").slowed
  - say: >
      200 orders a second come, and under 50 can be priced. The queue grows until the wait passes the
      5 s timeout. Press `>` to speed the virtual clock up, and watch *failed*.
    until: measured("orders").timed_out > 0
  - say: >
      Each timed-out order is sent again, to the back of the same queue: a *replay storm*.
      Press `t` to see where one was when its time ran out.
    until: shows("✗ timed out after")
  - say: >
      Press `esc`, then `i` for advice, and `t` to try its remedy on a model.
    until: shows("with the change")
  - say: >
      With fewer orders in flight, each is done before its timeout, and no work is wasted.
      Press `a` to apply that to the draft.
    until: '!current'
  - say: >
      Press `s`, `R` and `4`. The new topology starts healthy, so slow *price* by `20ms` again with `!`.
    until: current && measured("price").slowed && shows("waiting:")
end: >
  The bolt is as slow as before, but now the spout waits instead, and nothing times out. Keep
  *topology.max.spout.pending* below what the slowest bolt can do within the timeout.
