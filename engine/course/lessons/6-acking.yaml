version: 2
title: {en: Acking and a replay storm, zh: Acker 与重发风暴}
about:
  en: Follow a tuple tree, drown a topology in replays, and cure it
  zh: 跟踪 tuple tree，让拓扑被重发淹没，再解决它
virtual: true
topology: |
  name: orders
  delivery: at-least-once
  conf:
    topology.max.spout.pending: 2000
    topology.message.timeout.secs: 5
  spouts:
    - id: orders
      with: {rate: 200}
      outputs: {default: [order]}
  bolts:
    - id: price
      with: {cost: 1ms, fanout: 2}
      outputs: {default: [order]}
      inputs:
        - {from: orders}
    - id: save
      with: {cost: 1ms}
      inputs:
        - {from: price}
steps:
  - say:
      en: Each spout tuple starts a *tree* of tuples, and is done once all of them are acked. Press `s` to submit.
      zh: spout 发出的每个 tuple 都会衍生出一棵 *tuple tree*，其中所有 tuple 都被 ack 才算处理完成。按 `s` 提交。
    until: status == "active"
    solution: {submit: true}

  - say:
      en: >
        On Run (`4`), press `t` to trace some trees. The acker XORs each tuple's id in when it is sent,
        and again when it is acked; `pgdown` shows it. What is its value when a tree is done?
      zh: 在“运行”页（`4`）按 `t` 跟踪一些 tuple tree。每个 tuple 的 id 在发送时和 ack 时各被 acker 异或一次（按 `pgdown` 查看）。处理完成时，异或值是多少？
    ask:
      answer: [0, zero, 零]
      why:
        en: Every id has gone in twice and cancelled itself. So one number follows a tree of any size.
        zh: 每个 id 都异或了两次，相互抵消。所以无论 tuple tree 多大，一个数就能跟踪它。

  - say:
      en: Close any dialog with `esc`. Press `!`, choose *slow or fail a bolt*, and slow *price* by `20ms`.
      zh: 按 `esc` 关闭对话框。按 `!`，选择*让 bolt 变慢或失败*，让 *price* 变慢 `20ms`。
    screen: Run
    until: measured("price").slowed_ms >= 10
    slips:
      - when: measured("price").slowed
        say: {en: "*price* is not slow enough to drown.", zh: "*price* 还不够慢。"}
      - when: measured("save").slowed
        say: {en: "That slowed *save*. In the form, `↑` and `←` choose the bolt.", zh: 变慢的是 *save*。在表单中用 `↑` 和 `←` 选择 bolt。}
    solution:
      slow: {price: 20ms}

  - say:
      en: >
        200 orders a second come, and under 50 can be priced. The queue grows until the wait passes the
        5 s timeout. Press `>` to speed the virtual clock up, and watch *failed*.
      zh: 每秒有 200 个订单到来，但只能处理不到 50 个。队列不断变长，直到等待超过 5 秒的超时。按 `>` 加快虚拟时钟，观察 *failed*。
    screen: Run
    until: measured("orders").timed_out > 0
    slips:
      - when: status == "active" && measured("price").slowed_ms < 10
        say: {en: "*price* is no longer slow.", zh: "*price* 已经不慢了。"}
      - when: parallelism("price") > 1 || conf("orders", "topology.max.spout.pending") != "2000"
        say: {en: "The draft has been cured already, so nothing may time out.", zh: 草稿已经提前改好了，所以可能不会超时。}

  - say:
      en: >
        Each order that times out is sent again, to the back of the queue: a *replay storm*. Stop the
        timeouts for 20 virtual seconds, with *price* still slow. `i` gives advice, and there `u` applies it.
      zh: >
        每个超时的订单都会重发，排到队列的末尾：这就是*重发风暴*。在 *price* 仍然很慢的前提下，
        让超时停止 20 虚拟秒。按 `i` 查看建议，在其中按 `u` 应用它。
    screen: Run
    until: status == "active" && measured("price").slowed_ms >= 10 && measured("orders").emitted > 0
    steady: measured("orders").timed_out
    for: 20s
    slips:
      - when: status != "" && !current
        say: {en: "A change to the draft runs after `s` and `R`.", zh: 对草稿的修改要按 `s` 和 `R` 之后才生效。}
      - when: status == "active" && measured("price").slowed_ms < 10
        say: {en: "*price* is not slow now. Slow it by `20ms`, with `!`.", zh: "*price* 现在不慢了。用 `!` 让它变慢 `20ms`。"}

slips:
  - when: errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
end:
  en: >
    There are two cures: more tasks for the slow bolt, or a *topology.max.spout.pending* below what it
    can do within the timeout. With the second the spout waits, and no work is wasted.
  zh: 有两种对策：给慢的 bolt 增加 task，或让 *topology.max.spout.pending* 小于它在超时之内能处理的数量。后者让 spout 等待，不会浪费任何工作。
