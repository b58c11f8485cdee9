version: 1
title: The submission flow
about: Step through nimbus, race two submits, and watch an undo
topology: |
  name: flow
  conf: {topology.workers: 2}
  spouts:
    - id: source
      outputs: {default: [n]}
  bolts:
    - id: sink
      parallelism: 3
      inputs:
        - {from: source}
steps:
  - say: >
      A submission takes twelve steps: three in the client, nine in nimbus. Press `S`, a capital,
      to hold one before its first step.
    until: any(submissions, !.done)
  - say: >
      `space` runs one step, and the right pane tells what it did. Go on until *reserve* has run.
    until: any(submissions, !.done && .steps >= 6)
    screen: Submit
  - say: >
      The name is now *pending*: not alive yet, but claimed. Press `s` to send a second submission
      of the same name while the first is held.
    until: any(submissions, .refused == "AlreadyAlive")
  - say: >
      The second passed *check-active*, and *reserve* refused it. Press `[` to go back to the first,
      and step on with `space` until *make-tasks* has run.
    until: any(submissions, !.done && .steps >= 10)
    screen: Submit
  - say: >
      Nimbus has added bolts of its own, and numbered every task. Press `b` to see the graph;
      `b` again flips between before and after.
    until: shows("Graph before")
    screen: Submit
  - say: >
      Close it with `esc`. Press `t` to see the store as it was after this step: there are tasks,
      but no assignment yet.
    until: shows("Nodes after")
    screen: Submit
  - say: >
      Press `esc` to go back. Move down to the last step, *start*, press `!` to make it fail,
      and then `>` to run the rest.
    until: any(submissions, .done && .refused not in ["", "AlreadyAlive", "Cancelled"])
  - say: >
      Every earlier step was undone; `↑` shows what each took back. No node, file, slot or
      pending name is left, so the name is free: press `s`.
    until: status == "active"
slips:
  - when: 'step <= 7 && status != ""'
    say: >
      It went all the way and holds the name. Kill it with `3`, `X`, `y`, and press `S` for a new one.
  - when: 'step in 2..7 && all(submissions, .done)'
    say: >
      No submission is held now. Press `S` for a new one, and `space` to step it on.
  - when: 'step == 3 && !any(submissions, !.done && .steps >= 6)'
    say: >
      First step the held one on with `space`, until *reserve* has run.
  - when: 'step in 5..7 && shows("✗ AlreadyAlive")'
    say: >
      This is the refused one. `[` and `]` lead to the one that is held.
  - when: 'step == 7 && screen not in ["Submit", "Store"]'
    say: >
      The held submission is on the Submit screen: press `2`.
end: >
  *start* is the commit point: before it a submission can always be undone, and after it the
  supervisors take over. `ctrl+e` leads to the next lesson.
