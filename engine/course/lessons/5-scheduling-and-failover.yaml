version: 2
title: {en: Scheduling and failover, zh: 调度与故障转移}
about:
  en: Ask why a task is where it is, then lose its machine
  zh: 弄清 task 为什么分配到那里，再让它的机器宕机
virtual: true
topology: |
  name: failover
  conf: {topology.workers: 3, topology.max.spout.pending: 100}
  spouts:
    - id: source
      outputs: {default: [n]}
  bolts:
    - id: work
      parallelism: 4
      with: {cost: 2ms}
      inputs:
        - {from: source}
steps:
  - say:
      en: >
        Each *supervisor* is a machine with slots, each slot holds one *worker*, and a worker runs
        tasks. Press `s` to submit.
      zh: 每个 *supervisor* 是一台有若干 slot 的机器，每个 slot 运行一个 *worker*，worker 运行 task。按 `s` 提交。
    until: status == "active"
    solution: {submit: true}

  - say:
      en: >
        On Cluster (`3`), press `w` to replay the assignment: `←` and `→` go through it, with the reason for
        each place. Which machine got the task of *source*?
      zh: 在“集群”页（`3`）按 `w` 回放分配过程：用 `←` 和 `→` 逐个查看每次分配的原因。*source* 的 task 分到了哪台机器？
    ask:
      compute: host_of(tasks_of("source")[0])
      why:
        en: The scheduler first spreads a component's tasks, then evens out the load, and last keeps neighbours together.
        zh: 调度器首先把同一组件的 task 分散开，其次让 task 数平均，最后尽量把直接相连的 task 放在一起。

  - say:
      en: >
        Now lose a machine. Close any dialog with `esc`, press `!`, choose *kill a supervisor*, and pick
        any that runs a worker.
      zh: 现在让一台机器宕机。按 `esc` 关闭对话框，再按 `!`，选择*杀掉 supervisor*，任选一台运行着 worker 的机器。
    screen: Cluster
    until: supervisors < 3
    slips:
      - when: supervisors > 3
        say: {en: "You have added machines, so kill until two are left.", zh: 你添加过机器，所以要杀到只剩两台。}
    solution:
      supervisors: {node1: 0}

  - say:
      en: >
        Nobody tells nimbus that those tasks died: it finds out when their heartbeats stop. Press
        `shift+tab` for the Timeline, and wait. This clock is virtual, and `>` speeds it up.
      zh: >
        没有人通知 nimbus 这些 task 已经死亡：它要等心跳停止才会发现。按 `shift+tab` 查看时间线，等一会儿。
        这里的时钟是虚拟的，按 `>` 可以加速。
    screen: Cluster
    until: '"monitor" in events && healthy'
    slips:
      - when: supervisors == 0
        say: {en: No machine is left to move them to., zh: 已经没有机器可以接收它们了。}

  - say:
      en: >
        The monitor moved the dead worker's tasks to a free slot, and the others stayed put. Bring the
        cluster back to three machines: `!`, *add or resize a supervisor*, `enter`.
      zh: Nimbus 把死亡 worker 的 task 迁移到了空闲的 slot，其他 task 留在原处。把集群补回三台机器：按 `!`，选择*添加或调整 supervisor*，再按 `enter`。
    screen: Cluster
    until: supervisors >= 3
    solution:
      supervisors: {node4: 4}

  - say:
      en: >
        Nothing moves to it: Storm never disturbs a healthy topology unasked. Press `B` to rebalance,
        set *workers* to `4`, press `enter` for a preview, and then `y`.
      zh: 没有 task 迁移过去：Storm 不会主动改动健康的拓扑。按 `B` 执行 rebalance，把 *workers* 设为 `4`，按 `enter` 预览，再按 `y`。
    screen: Cluster
    until: workers >= 4 && status == "active"
end:
  en: >
    A rebalance pauses the spouts, assigns again, and restarts the workers that changed. The tuples
    lost with the machine timed out and were replayed: that is the next lesson.
  zh: Rebalance 会暂停 spout，重新分配，并重启有变化的 worker。随机器丢失的 tuple 在超时后被重发：这是下一课的内容。
