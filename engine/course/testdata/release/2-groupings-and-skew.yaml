version: 1
title: Groupings and skew
about: See one hot key overload one task, and spread it
topology: |
  name: clicks
  conf: {topology.max.spout.pending: 200}
  spouts:
    - id: clicks
      kind: generate
      with:
        rate: 400
        fields: {page: {choice: [home, home, home, home, home, home, shop, cart, help, blog]}}
  bolts:
    - id: tally
      parallelism: 4
      with: {cost: 3ms}
      inputs:
        - {from: clicks, grouping: shuffle}
steps:
  - say: >
      A *grouping* says which of a bolt's tasks gets each tuple. Here *tally* has four tasks, and a
      *shuffle*. Press `s` to submit, then `4` to watch.
    until: status == "active" && screen == "Run"
  - say: >
      Select *tally* with `↓`. The Tasks pane shows each task's share of the tuples.
    until: shows("model, tasks") && measured("tally").executed > 100
    screen: Run
  - say: >
      A shuffle is even, but to count by page, equal pages must meet in one task. Press `1`, select
      *tally* with `→`, press `enter`, go down to *grouping* and choose *fields* with `→`. Then `enter`.
    until: grouping("clicks", "tally") in ["fields", "partial_key"] && errors == 0
  - say: >
      Press `s`. The name is taken by the running one, so press `R` to replace it. Then `4` again.
    until: current && screen == "Run" && measured("tally").executed > 100 && (measured("tally").skew > 2 || grouping("clicks", "tally") == "partial_key")
  - say: >
      That is *skew*: one task does most of the work, and more tasks would not help. Select
      *tally*, and press `e` to find the key to blame.
    until: shows("hot key")
    screen: Run
  - say: >
      Most clicks are on "home". Press `w`, type `home` and `enter`, to see how its hash picks the task.
    until: shows("goes to tally[")
    screen: Run
  - say: >
      A *partial_key* grouping lets each key use the less busy of two tasks. Press `esc` and `1`, change
      *tally*'s grouping to `partial_key`, then `s`, `R` and `4`.
    until: current && grouping("clicks", "tally") == "partial_key" && screen == "Run" && measured("tally").executed > 100
slips:
  - when: 'errors > 0 && screen == "Build" && len(kinds) > 0'
    say: >
      The draft has an error; see Problems. `f` takes its fix, and `u` undoes.
  - when: 'step in [2, 5, 6] && status in ["", "killed"]'
    say: >
      The topology is not running. Press `s` to submit it, and `R` if asked.
  - when: 'step in 4..6 && grouping("clicks", "tally") == "shuffle"'
    say: >
      *tally* has a shuffle again. Set its *grouping* to `fields` on Build.
end: >
  The hot key is now shared by two tasks. The price is that its count comes in two parts, which a
  later bolt must add up. `ctrl+e` leads to the next lesson.
