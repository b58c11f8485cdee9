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
    screen: Run
  - say: >
      200 orders a second come, and under 50 can be priced. The queue grows until the wait passes the
      5 s timeout. Press `>` to speed the virtual clock up, and watch *failed*.
    until: measured("orders").timed_out > 0
    screen: Run
  - say: >
      Each timed-out order is sent again, to the back of the same queue: a *replay storm*.
      Press `t` to see where one was when its time ran out.
    until: shows("✗ timed out after")
    screen: Run
  - say: >
      Press `esc`, then `i` for advice, and `t` to try its remedy on a model.
    until: shows("with the change")
    screen: Run
  - say: >
      With fewer orders in flight, each is done before its timeout, and no work is wasted.
      Press `a` to apply that to the draft.
    until: '!current'
    screen: Run
  - say: >
      Press `s`, `R` and `4`. The new topology starts healthy, so slow *price* by `20ms` again with `!`.
    until: current && measured("price").slowed && shows("waiting:")
slips:
  - when: 'step in 2..6 && status in ["", "killed"]'
    say: >
      The topology is not running. Press `s` to submit it, and `R` if asked.
  - when: 'step in 2..5 && measured("save").slowed && !measured("price").slowed'
    say: >
      That slowed *save*. In the form, `↑` and `←` choose the bolt.
  - when: 'step in 3..5 && measured("price").slowed_ms < 10'
    say: >
      *price* is not slow enough to drown. Slow it by `20ms`, with `!`.
  - when: 'step == 6 && screen == "Run" && !shows("Advice for")'
    say: >
      Press `i` to open the advice again.
end: >
  The bolt is as slow as before, but now the spout waits instead, and nothing times out. Keep
  *topology.max.spout.pending* below what the slowest bolt can do within the timeout.
