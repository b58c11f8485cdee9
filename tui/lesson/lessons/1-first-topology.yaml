version: 1
title: First topology
about: Build word count from nothing, submit it, and watch it run
topology: |
  name: first
files:
  book.txt: |
    a spout is a source of tuples
    a bolt takes tuples and may emit more
    a stream is the tuples that one of them emits
    a grouping says which task of a bolt gets each tuple
steps:
  - say: >
      A topology starts at a *spout*, a source of tuples. Press `a` and choose *file*.
      With `↓`, set *path* to `book.txt`, *rate* to `50` and *repeat* to `-1`, for ever. Then `enter`.
    until: '"file" in kinds && errors == 0'
  - say: >
      It emits tuples with one field, *line*. A *bolt* takes tuples and emits others.
      Press `a`, choose *split* and press `enter`: it subscribes to the selected spout.
    until: '"split" in kinds && errors == 0'
  - say: >
      Each tuple is now one *word*. Add one more bolt the same way: `a`, then *count*, then `enter`.
    until: '"count" in kinds && errors == 0'
  - say: >
      One component can run as several *tasks*. With *count* selected, press `+`.
    until: '"state-not-keyed" in findings'
  - say: >
      The checker objects: a *shuffle* sends "a" to either task, so each would count half of them.
      A *fields* grouping sends equal words to the same task. Press `f` to take that fix.
    until: '"state-not-keyed" not in findings && errors == 0'
  - say: >
      Press `s` to submit. Nimbus checks the topology, numbers its tasks and gives them to a worker.
    until: status == "active"
  - say: >
      All twelve steps have run; `↑` looks back at each. Press `3` to see the tasks in their worker.
    until: screen == "Cluster"
  - say: >
      Nimbus added two tasks of its own: *__acker* follows every tuple, and *__topology_master*
      gathers heartbeats. Press `4` to watch the tuples flow.
    until: screen == "Run"
  - say: >
      Go down to *count* with `↓`, and press `e` to see the tuples on the edge that leads to it.
    until: shows("hot key") && shows("word=")
end: >
  That is the whole loop: edit, submit, look. `1` goes back to the draft, and `ctrl+s` saves it.
  `ctrl+e` leads to the next lesson.
