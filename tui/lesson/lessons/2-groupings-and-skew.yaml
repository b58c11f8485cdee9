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
  - say: >
      A shuffle is even, but to count by page, equal pages must meet in one task. Press `1`, select
      *tally* with `→`, press `enter`, and set *grouping* to `fields`. The key, *page*, fills itself in.
    until: grouping("clicks", "tally") == "fields" && errors == 0
  - say: >
      Press `s`. The name is taken by the running one, so press `R` to replace it. Then `4` again.
    until: current && screen == "Run" && measured("tally").executed > 100 && measured("tally").skew > 2
  - say: >
      That is *skew*: one task does most of the work, and more tasks would not help. With *tally*
      selected, press `e` to find the key to blame.
    until: shows("hot key")
  - say: >
      Most clicks are on "home". Press `w` and type `home` to see how its hash picks the task.
    until: shows("goes to tally[")
  - say: >
      A *partial_key* grouping lets each key use the less busy of two tasks. Press `esc` and `1`, change
      *tally*'s grouping to `partial_key`, then `s`, `R` and `4`.
    until: current && grouping("clicks", "tally") == "partial_key" && screen == "Run" && measured("tally").executed > 100
end: >
  The hot key is now shared by two tasks. The price is that its count comes in two parts, which a
  later bolt must add up. `ctrl+e` leads to the next lesson.
