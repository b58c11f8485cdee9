version: 2
title: {en: The submission flow, zh: 提交流程}
about:
  en: Step through nimbus, race two submits, and watch an undo
  zh: 单步执行 nimbus，让两次提交相互竞争，并观察回滚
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
  - say:
      en: >
        A submission takes twelve steps: three in the client, nine in nimbus. Press `S`, a capital,
        to begin one and pause it.
      zh: 一次提交有十二步：三步在客户端，九步在 nimbus。按大写的 `S` 开始一次提交，它会立即暂停。
    until: any(submissions, !.done) && status == ""
    solution: {submit: build}

  - say:
      en: >
        `space` runs one step. The right pane tells what it did, and where JStorm's source does it.
        Go on until *reserve* has run.
      zh: 按 `space` 执行一步。右侧窗格说明它做了什么，以及对应 JStorm 源码中的哪些方法。一直执行到 *reserve* 完成。
    screen: Submit
    until: any(submissions, !.done && .steps >= 6)
    solution: {submit: reserve}

  - say:
      en: >
        The name is now *pending*: not alive yet, but claimed. Read *reserve* to its end, with `pgdown`.
        Where does JStorm itself keep the pending names?
      zh: 这个名称现在处于*提交中*（pending）：还没有存活，但已被占用。按 `pgdown` 读完 *reserve* 的说明。JStorm 自己把提交中的名称存放在哪里？
    screen: Submit
    ask:
      choices:
        - {en: "In ZooKeeper, under /pending", zh: ZooKeeper 的 /pending 下}
        - {en: In a file in nimbus's inbox, zh: nimbus 的 inbox 里的一个文件中}
        - {en: In a map in nimbus's memory, zh: nimbus 内存里的一个 map 中}
      answer: c
      why:
        en: One nimbus takes every submission, so a map and a lock are enough. stormtui uses a node, since any process may submit.
        zh: 所有提交都由同一个 nimbus 处理，所以一个 map 加一把锁就够了。stormtui 允许任何进程提交，所以改用节点。

  - say:
      en: Press `s` to send a second submission of the same name, while the first is paused.
      zh: 趁第一次提交还暂停着，按 `s` 再提交一次同名的拓扑。
    until: status == "" && any(submissions, .refused == "AlreadyAlive")

  - say:
      en: >
        The second passed *check-active*, and *reserve* refused it. Press `[` to go back to the first,
        and step on with `space` until *make-tasks* has run.
      zh: 第二次提交通过了 *check-active*，但被 *reserve* 拒绝。按 `[` 回到第一次提交，用 `space` 继续执行到 *make-tasks* 完成。
    screen: Submit
    until: any(submissions, !.done && .steps >= 10)
    solution: {submit: make-tasks}

  - say:
      en: >
        Nimbus has added bolts of its own, which `b` draws, and numbered every task. Which id did
        the task of *source* get?
      zh: Nimbus 加入了自己的 bolt（按 `b` 可以看图），并给每个 task 编了号。*source* 的 task 得到的 id 是多少？
    screen: Submit
    ask:
      compute: last(filter(submissions, .tasks > 0)).tasks
      why:
        en: "*mkTaskInfo* numbers the bolts first, the acker and the topology master among them, and then the spouts."
        zh: "*mkTaskInfo* 先给 bolt 编号（包括 acker 和 topology master），然后才是 spout。"

  - say:
      en: Press `t` to see the store as it was after *make-tasks*. Which of these has no node for the topology yet?
      zh: 按 `t` 查看 *make-tasks* 之后的存储。下面哪个目录中还没有这个拓扑的节点？
    ask:
      choices: [/tasks, /assignments, /taskbeats]
      answer: /assignments
      why:
        en: The tasks exist, but no worker has them. That is the next step's work.
        zh: task 已经有了，但还没有分配给任何 worker。那是下一步的工作。

  - say:
      en: >
        On Submit (`2`), move down to the last step, *start*. Press `!` to make it fail, and then
        `>` to run the rest.
      zh: 在“提交”页（`2`）把光标移到最后一步 *start*，按 `!` 让它失败，再按 `>` 执行其余的步骤。
    screen: Submit
    until: all(submissions, .done) && any(submissions, .steps >= 10 && .refused not in ["", "Cancelled"])
    solution: {submit: false}

  - say:
      en: >
        Every earlier step was undone; `↑` shows what each took back. JStorm would leave the files
        and nodes for a later sweep. The name is free again: press `s`.
      zh: 之前的每一步都已回滚，按 `↑` 可以看到各自撤销了什么。JStorm 则会把这些文件和节点留给之后的清理。名称又可用了：按 `s`。
    until: status == "active"
    solution: {submit: true}

slips:
  - when: step <= 8 && status != ""
    say: {en: "The submission went all the way, and has taken the name.", zh: 提交已经全部执行完，名称被占用了。}
  - when: step in 2..8 && all(submissions, .done)
    say: {en: No submission is paused now., zh: 现在没有暂停中的提交。}
  - when: step == 4 && !any(submissions, !.done && .steps >= 6)
    say: {en: The paused one has not reserved the name., zh: 暂停中的提交还没有占用名称。}
  - when: errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
end:
  en: >
    *start* is the commit point: before it a submission can always be undone, and after it the
    supervisors take over. `ctrl+p` writes all twelve steps as a handout.
  zh: "*start* 是提交点：在它之前，提交总能回滚；在它之后，由 supervisor 接手。按 `ctrl+p` 可以把这十二步写成讲义。"
