version: 1
title: Conf layers
about: Find out which value of a conf key wins, and why
topology: |
  name: layers
  conf_files: [site.yaml]
  spouts:
    - id: source
      outputs: {default: [n]}
  bolts:
    - id: sink
      inputs:
        - {from: source}
files:
  site.yaml: |
    topology.workers: 3
    topology.max.spout.pending: 500
steps:
  - say: >
      Conf is a stack of layers: defaults, storm.yaml, conf files, the topology's *submit map*, then
      storm.options and -c. The highest wins. Press `t` for the topology, and `o` for its conf.
    until: shows("Conf of the topology") || layer("", "topology.workers") == "submit map"
    screen: Build
  - say: >
      *topology.workers* is 3 from site.yaml, a conf file, over the default of 1.
      Type `workers`, press `enter`, and set it to `2`.
    until: layer("", "topology.workers") == "submit map" && errors == 0
    screen: Build
  - say: >
      The submit map now hides both. A component's own conf lies over all of them, for that component
      alone. Press `esc`, and on *source* press `o` and set `topology.max.spout.pending` to `10`.
    until: layer("source", "topology.max.spout.pending") == "component" && errors == 0
    screen: Build
  - say: >
      A misspelt key is no error to Storm: it just does nothing. Press `o` again, type
      `topology.debog`, press `enter`, and set it to `true`.
    until: '"conf-unknown-key" in findings'
    screen: Build
  - say: >
      Here the checker catches it. Press `f` to take the right spelling.
    until: '"conf-unknown-key" not in findings && errors == 0'
    screen: Build
  - say: >
      Press `s` to submit, and go up to the *collect-conf* step with `↑`.
    until: status == "active" && shows("The client stacks")
  - say: >
      That is the stack as it was sent; `pgdn` scrolls to each winner and what it hides.
      Nimbus then adds keys of its own: go down to the *normalize* step.
    until: shows("Nimbus settles the conf")
    screen: Submit
slips:
  - when: 'step == 2 && screen == "Build" && !shows("Conf of the topology")'
    say: >
      Open the topology's conf again: `t`, then `o`.
  - when: 'step == 3 && layer("", "topology.max.spout.pending") == "submit map"'
    say: >
      That went into the topology's conf. `u` undoes it; then select *source*.
  - when: 'step >= 3 && errors > 0 && screen == "Build" && len(kinds) > 0'
    say: >
      The draft has an error; see Problems. `f` takes its fix, and `u` undoes.
  - when: 'step == 6 && status == "active" && screen != "Submit"'
    say: >
      The steps are on the Submit screen: press `2`.
  - when: 'step == 6 && len(submissions) > 1 && last(submissions).refused == "AlreadyAlive"'
    say: >
      It runs already. `[` goes back to the submission that went through.
end: >
  The secret that the client generated is masked wherever it shows. On the command line,
  *plan --explain* prints the same account. `ctrl+e` leads to the next lesson.
