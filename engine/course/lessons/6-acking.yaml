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
        and again when it is acked. What is its value when a tree is done?
      zh: 在“运行”页（`4`）按 `t` 跟踪一些 tuple tree。每个 tuple 的 id 在发送时和 ack 时各被 acker 异或一次。处理完成时，异或值是多少？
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
        Each order that times out is sent again, to the back of the same queue: a *replay storm*. Press
        `i` for advice; there `t` tries a remedy, and `a` applies it to the draft. Or make a cure of your own.
      zh: >
        每个超时的订单都会重发，排到同一个队列的末尾：这就是*重发风暴*。按 `i` 查看建议，
        其中 `t` 试验对策，`a` 把它应用到草稿。也可以自己想办法修改草稿。
    until: '!current && errors == 0'
    solution:
      set: {conf/topology.max.spout.pending: 100}

  - say:
      en: >
        Test the cure: press `s` and `R`, and on Run slow *price* by `20ms` again, with `!`. Nothing may
        time out for 15 s of the virtual clock.
      zh: 检验对策：按 `s` 和 `R`，再到“运行”页用 `!` 让 *price* 再次变慢 `20ms`。虚拟时钟的 15 秒内不能出现超时。
    until: current && status == "active" && measured("price").slowed_ms >= 10 && measured("orders").timed_out == 0
    for: 15s
    slips:
      - when: current && measured("orders").timed_out > 0
        say:
          en: "Orders still time out. Let fewer be pending, or give *price* more tasks."
          zh: 订单仍然超时。请减少 pending 的数量，或给 *price* 增加 task。

slips:
  - when: errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
end:
  en: >
    There are two cures: more tasks for the slow bolt, or a *topology.max.spout.pending* below what it
    can do within the timeout. With the second the spout waits, and no work is wasted.
  zh: 有两种对策：给慢的 bolt 增加 task，或让 *topology.max.spout.pending* 小于它在超时之内能处理的数量。后者让 spout 等待，不会浪费任何工作。
