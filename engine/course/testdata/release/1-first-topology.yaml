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
      With `↓`, set *path* to `book.txt`, *repeat* to `-1` and, further down, *rate* to `50`. Then `enter`.
    until: '"file" in kinds && errors == 0'
    screen: Build
  - say: >
      It emits tuples with one field, *line*. A *bolt* takes tuples and emits others.
      Press `a`, choose *split*, and accept its form with `enter`: it reads the selected spout.
    until: '"split" in kinds && errors == 0'
    screen: Build
  - say: >
      Each tuple is now one *word*. Add one more bolt the same way: `a`, then *count*, then `enter`.
    until: '"count" in kinds && errors == 0'
    screen: Build
  - say: >
      One component can run as several *tasks*. Select *count* with `←` `→`, and press `+`.
    until: '"state-not-keyed" in findings || parallelism("count") > 1'
    screen: Build
  - say: >
      The checker objects: a *shuffle* sends "a" to either task, so each would count half of them.
      A *fields* grouping sends equal words to the same task. Press `f` to take that fix.
    until: '"state-not-keyed" not in findings && errors == 0'
    screen: Build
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
      In Components, select *count* with `↑` `↓`, and press `e` to see the tuples on the edge that leads to it.
    until: shows("hot key") && shows("word=")
    screen: Run
slips:
  - when: 'step <= 6 && errors > 0 && screen == "Build" && len(kinds) > 0'
    say: >
      The draft has an error; see Problems. `f` takes its fix, and `u` undoes.
  - when: 'step in 6..9 && errors > 0'
    say: >
      The draft has an error, so nimbus will refuse it. Press `1` to see it.
  - when: 'step >= 7 && status in ["", "killed"]'
    say: >
      The topology is not running. Press `s` to submit it, and `R` if asked.
  - when: 'step == 9 && finished'
    say: >
      The book has ended. With the edge in view, `R` runs it again.
end: >
  That is the whole loop: edit, submit, look. `1` goes back to the draft, and `ctrl+s` saves it.
  `ctrl+e` leads to the next lesson.
