version: 2
title: {en: Conf layers, zh: 配置的层次}
about:
  en: Find out which value of a conf key wins, and why
  zh: 弄清一个配置项以哪个值为准，以及为什么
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
  - say:
      en: >
        Conf is a stack of layers, and the highest wins. This draft names a file of its own, site.yaml.
        Press `t` for the topology, and `o` for its conf. Which layer gives *topology.workers* its value?
      zh: 配置是一层层叠加的，以最高层为准。这份草稿引用了自己的文件 site.yaml。按 `t` 选中拓扑，再按 `o` 查看它的配置。*topology.workers* 的值来自哪一层？
    screen: Build
    ask:
      choices: [default, storm.yaml, conf file, submit map, storm.options, -c]
      compute: layer("", "topology.workers")
      why:
        en: The choices were the layers, lowest first. The lesson's site.yaml, a conf file, sets 3 over the default of 1.
        zh: 刚才的选项就是从低到高的各层。本课的 site.yaml 是一个配置文件（conf file），它用 3 覆盖了默认值 1。

  - say:
      en: >
        The *submit map* is the Config that a program submits. In the topology's conf (`t`, `o`),
        type `workers`, press `enter`, and set it to `2`.
      zh: "*submit map* 就是程序提交时传入的 Config。在拓扑的配置中（`t`、`o`）输入 `workers`，按 `enter`，把它设为 `2`。"
    screen: Build
    until: layer("", "topology.workers") in ["submit map", "storm.options", "-c"] && errors == 0
    slips:
      - when: layer("source", "topology.workers") == "component" || layer("sink", "topology.workers") == "component"
        say: {en: "That went into a component's conf. `u` undoes.", zh: 它被写到组件的配置里了。按 `u` 撤销。}
    solution:
      set: {conf/topology.workers: 2}

  - say:
      en: >
        A component's own conf, its *json_conf*, lies over all the layers, for that component alone.
        Press `esc`, select *source*, press `o`, and set `topology.max.spout.pending` to `10`.
      zh: >
        组件自己的配置（*json_conf*）高于所有这些层，但只对该组件生效。
        按 `esc`，选中 *source*，按 `o`，把 `topology.max.spout.pending` 设为 `10`。
    screen: Build
    until: layer("source", "topology.max.spout.pending") == "component" && errors == 0
    slips:
      - when: layer("sink", "topology.max.spout.pending") in ["submit map", "component"]
        say: {en: "That is not the conf of *source*. `u` undoes.", zh: 这不是 *source* 的配置。按 `u` 撤销。}
    solution:
      set: {spouts/0/conf/topology.max.spout.pending: 10}

  - say:
      en: >
        A misspelt key is no error to Storm: it just does nothing. Press `o` again, type
        `topology.debog`, press `enter`, and set it to `true`.
      zh: 对 Storm 来说，拼错的配置项不算错误，只是不起作用。再按 `o`，输入 `topology.debog`，按 `enter`，把它设为 `true`。
    screen: Build
    until: '"conf-unknown-key" in findings'
    solution:
      set: {spouts/0/conf/topology.debog: true}

  - say:
      en: Here the checker catches it. Press `f` to take the right spelling.
      zh: 这里的校验能发现它。按 `f` 改成正确的拼写。
    screen: Build
    until: '"conf-unknown-key" not in findings && errors == 0'
    solution:
      set: {spouts/0/conf/topology.debug: true}
      delete: [spouts/0/conf/topology.debog]

  - say:
      en: Press `s` to submit.
      zh: 按 `s` 提交。
    until: status == "active"
    solution: {submit: true}

  - say:
      en: >
        `↑` goes back through the steps, and `pgdown` scrolls one. *collect-conf* explains each layer.
        Then read *normalize*: which key does nimbus write into every component's *json_conf*?
      zh: >
        按 `↑` 回看各个步骤，按 `pgdown` 滚动说明。*collect-conf* 解释了每一层。
        再看 *normalize*：nimbus 往每个组件的 *json_conf* 里写入了哪个配置项？
    screen: Submit
    ask:
      answer: topology.tasks
      why:
        en: It is the parallelism after any limit. make-tasks makes that many tasks.
        zh: 它是应用上限之后的并发度。make-tasks 按这个数目生成 task。

slips:
  - when: step in 2..6 && errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
end:
  en: >
    The secret that the client generated is masked wherever it shows. On the command line,
    *plan --explain* prints the same account.
  zh: 客户端生成的密钥在任何地方显示时都会被遮盖。在命令行上，*plan --explain* 会打印同样的说明。
