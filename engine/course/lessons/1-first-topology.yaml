version: 2
title: {en: First topology, zh: 第一个拓扑}
about:
  en: Build word count from nothing, submit it, and watch it run
  zh: 从零搭建 word count，提交并观察它运行
topology: |
  name: first
files:
  book.txt: |
    a spout is a source of tuples
    a bolt takes tuples and may emit more
    a stream is the tuples that one of them emits
    a grouping says which task of a bolt gets each tuple
steps:
  - say:
      en: >
        A topology starts at a *spout*, a source of tuples. Press `a` and choose *file*.
        With `↓`, set *path* to `book.txt`, *repeat* to `-1` and, further down, *rate* to `50`. Then `enter`.
      zh: >
        拓扑从 *spout* 开始，它是 tuple 的来源。按 `a` 并选择 *file*。
        用 `↓` 移动，把 *path* 设为 `book.txt`，*repeat* 设为 `-1`，再往下把 *rate* 设为 `50`，然后按 `enter`。
    screen: Build
    until: setting(id_of("file"), "path") contains "book.txt" && errors == 0
    slips:
      - when: len(kinds) > 0 && "file" not in kinds
        say: {en: "That is not a *file* spout. `u` undoes.", zh: 这不是 *file* spout。按 `u` 撤销。}
      - when: '"file" in kinds && setting(id_of("file"), "path") not contains "book.txt"'
        say: {en: "Its *path* is not `book.txt`. `enter` edits it.", zh: 它的 *path* 不是 `book.txt`。按 `enter` 修改。}
    solution:
      append: {spouts: {id: file, kind: file, with: {path: book.txt, repeat: -1, rate: 50}}}

  - say:
      en: >
        It emits tuples with one field, *line*. A *bolt* takes tuples and emits others. With the
        spout selected, press `a`, choose *split*, and accept its form with `enter`.
      zh: >
        它发出的 tuple 只有一个字段 *line*。*bolt* 接收 tuple，再发出新的 tuple。
        选中 spout，按 `a`，选择 *split*，再按 `enter` 确认表单。
    screen: Build
    until: grouping(id_of("file"), id_of("split")) != "" && readers(id_of("file"), "default") > 0 && errors == 0
    solution:
      append: {bolts: {id: split, kind: split, inputs: [{from: file}]}}

  - say:
      en: >
        Each tuple is now one *word*. Add a bolt that reads *split*: select *split* with `←` `→`,
        then press `a`, choose *count*, and `enter`.
      zh: >
        现在每个 tuple 是一个单词（*word*）。再添加一个订阅 *split* 的 bolt：
        用 `←` `→` 选中 *split*，按 `a`，选择 *count*，再按 `enter`。
    screen: Build
    until: grouping(id_of("split"), id_of("count")) != "" && readers(id_of("split"), "default") > 0 && errors == 0
    solution:
      append: {bolts: {id: count, kind: count, inputs: [{from: split}]}}

  - say:
      en: One component can run as several *tasks*. Select *count* with `←` `→`, and press `+`.
      zh: 一个组件可以由多个 *task* 并发执行。用 `←` `→` 选中 *count*，按 `+` 增加并发度。
    screen: Build
    until: parallelism(id_of("count")) > 1
    solution:
      set: {bolts/1/parallelism: 2}

  - say:
      en: >
        A *grouping* says which of the two tasks gets each tuple. Which one does *count* need, so that
        each word has one whole count?
      zh: "*分组*（grouping）决定每个 tuple 发给两个 task 中的哪一个。要让每个单词只有一份完整的计数，*count* 需要哪种分组？"
    ask:
      choices:
        - {en: "shuffle: the tasks take turns", zh: shuffle：各个 task 轮流接收}
        - {en: "fields: equal words go to the same task", zh: fields：相同的单词发给同一个 task}
        - {en: "all: every task gets every word", zh: all：每个 task 都收到所有单词}
      answer: b
      why:
        en: On JStorm you would call *fieldsGrouping*. Here an input that names no grouping goes by its bolt's key, so it is done.
        zh: 在 JStorm 中要调用 *fieldsGrouping*。在这里，没有指定分组的输入会自动按 bolt 的 key 分组，所以不用再改。

  - say:
      en: >
        Nimbus will add two tasks of its own to yours: an acker and a topology master.
        How many tasks will it make in all?
      zh: 除了你的 task，nimbus 还会加入两个自己的：acker 和 topology master。它一共会生成多少个 task？
    until: errors == 0
    ask:
      compute: tasks
      why:
        en: "*__acker* follows every tuple until it is done, and *__topology_master* gathers the heartbeats."
        zh: "*__acker* 跟踪每个 tuple 直到处理完成，*__topology_master* 收集心跳。"

  - say:
      en: Press `s` to submit. Nimbus checks the topology, numbers its tasks and gives them to a worker.
      zh: 按 `s` 提交。Nimbus 会校验拓扑，给 task 编号，并把它们分配给 worker。
    until: status == "active" && current
    slips:
      - when: status != "" && !current
        say: {en: "An earlier draft runs. `s`, then `R`, replaces it.", zh: 运行的是之前的草稿。按 `s` 再按 `R` 替换它。}
    solution: {submit: true}

  - say:
      en: >
        A *worker* is a process, in a slot of a machine that a *supervisor* looks after. Press `3`
        to see them. Which machine runs your tasks?
      zh: >
        *worker* 是一个进程，运行在某台机器的一个 slot 中，机器由 *supervisor* 管理。
        按 `3` 查看。你的 task 在哪台机器上运行？
    until: status == "active"
    ask:
      compute: host_of(1)

  - say:
      en: >
        Press `4` to watch the tuples flow. Select *count* with `↑` `↓`, and press `e` to see those
        that reach it. Which word comes most often?
      zh: 按 `4` 观察 tuple 的流动。用 `↑` `↓` 选中 *count*，按 `e` 查看发给它的 tuple。哪个单词出现得最多？
    until: status == "active"
    ask:
      answer: a
      why:
        en: The fields grouping sends every one of them to the same task, so its count is whole.
        zh: fields 分组把它们全部发给同一个 task，所以计数是完整的。

slips:
  - when: 'step >= 2 && "file" not in kinds || step >= 3 && "split" not in kinds || step >= 4 && "count" not in kinds'
    say: {en: "A component is gone. `u`, on Build, undoes.", zh: 少了一个组件。在“搭建”页按 `u` 撤销。}
  - when: step >= 3 && "count" in kinds && (grouping(id_of("split"), id_of("count")) == "" || readers(id_of("split"), "default") == 0)
    say:
      en: "*count* does not read *split*, so it would get no words. `u`, on Build, undoes."
      zh: "*count* 没有订阅 *split*，所以收不到单词。在“搭建”页按 `u` 撤销。"
  - when: step >= 2 && "split" in kinds && (grouping(id_of("file"), id_of("split")) == "" || readers(id_of("file"), "default") == 0)
    say: {en: "*split* does not read the spout. `u`, on Build, undoes.", zh: "*split* 没有订阅 spout。在“搭建”页按 `u` 撤销。"}
  - when: step <= 7 && errors > 0 && len(kinds) > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
end:
  en: >
    That is the whole loop: edit, submit, look. `1` goes back to the draft, and `ctrl+s` saves it.
  zh: 这就是完整的过程：编辑、提交、观察。按 `1` 回到草稿，按 `ctrl+s` 保存。
