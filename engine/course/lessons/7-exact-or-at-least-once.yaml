version: 2
title: {en: Exact or at least once, zh: 精确结果与至少一次}
about:
  en: Run one fault under both deliveries, and compare the counts
  zh: 在两种投递保证下经历同一个故障，比较计数结果
virtual: true
topology: |
  name: shop
  delivery: at-least-once
  spouts:
    - id: orders
      kind: generate
      with: {count: 100, fields: {item: [tea]}}
  bolts:
    - id: sold
      kind: count
      inputs:
        - {from: orders}
    - id: ship
      with: {fail: 0.3}
      inputs:
        - {from: orders}
steps:
  - say:
      en: >
        100 orders for tea go to *sold*, which counts them, and to *ship*, which fails three in ten.
        Delivery is Storm's: *at least once*. Press `s` to submit.
      zh: 100 个茶叶订单同时发给负责计数的 *sold* 和有三成会失败的 *ship*。投递保证与 Storm 相同：*至少一次*。按 `s` 提交。
    until: finished && current && delivery != "exact"
    solution: {submit: true}

  - say:
      en: On Run (`4`), look at what *sold* has executed. How much tea did it count?
      zh: 在“运行”页（`4`）查看 *sold* 处理了多少 tuple（executed）。它数出了多少份茶叶？
    until: finished && current
    ask:
      compute: measured("sold").executed
      why:
        en: That is more than the 100 that were ordered, though every order was shipped in the end.
        zh: 这比实际的 100 个订单多，尽管每个订单最终都发货了。

  - say:
      en: Compare that with *failed*, of *orders*. Why is the count too high?
      zh: 把它和 *orders* 的 failed 比较一下。计数为什么偏大？
    ask:
      choices:
        - {en: ship sends its failed orders on to sold, zh: ship 把失败的订单转发给了 sold}
        - {en: A failed order is sent again to both bolts, zh: 失败的订单会重发给两个 bolt}
        - {en: The acker adds tuples of its own, zh: acker 加入了自己的 tuple}
      answer: b
      why:
        en: The spout hears only that the tree failed, not where. It replays the order, and *sold* counts it again.
        zh: spout 只知道这棵 tuple tree 失败了，不知道失败在哪里。它重发订单，于是 *sold* 又数了一次。

  - say:
      en: Now keep the fault, and change the promise. On Build (`1`), press `E` to make delivery *exact*.
      zh: 现在保留故障，只改变保证。在“搭建”页（`1`）按 `E`，把 delivery 改为 *exact*（精确）。
    until: delivery == "exact" && errors == 0
    solution:
      set: {delivery: exact}

  - say:
      en: Press `s`, and `R` to replace the one that has ended.
      zh: 按 `s`，再按 `R` 替换已经结束的那个拓扑。
    until: finished && current && delivery == "exact"
    solution: {submit: true}

  - say:
      en: >
        On Run (`4`), orders failed and were replayed as before. But the engine knows a tuple that
        *sold* has applied. What is its count of tea now?
      zh: 在“运行”页（`4`）可以看到，订单照样失败并被重发。但引擎认得 *sold* 已经处理过的 tuple。现在茶叶的计数是多少？
    until: finished && current
    ask:
      answer: 100
      why:
        en: Each replay of an order that *sold* had applied was acked and dropped, as a *duplicate*.
        zh: 凡是 *sold* 已经处理过的订单，重发时都会作为*重复*（duplicate）被 ack 并丢弃。

slips:
  - when: errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
  - when: setting("orders", "count") != "100" || setting("ship", "fail") != "0.3" || grouping("orders", "sold") == "" || grouping("orders", "ship") == ""
    say: {en: "The orders or the fault are no longer the lesson's.", zh: 订单或故障已经和本课的设定不同了。}
  - when: step <= 3 && delivery == "exact" || step >= 5 && delivery != "exact"
    say: {en: "This step needs the other delivery. `E`, on Build, switches it.", zh: 这一步需要另一种 delivery。在“搭建”页按 `E` 切换。}
  - when: step != 4 && step != 5 && status != "" && !current
    say: {en: "Another draft runs. `s`, then `R`, replaces it.", zh: 运行的是另一份草稿。按 `s` 再按 `R` 替换它。}
end:
  en: >
    Exact is stormtui's default. It covers the engine's own state and files: a bolt that sends mail may
    still send it twice. On JStorm and Storm, plain bolts are at least once.
  zh: 精确是 stormtui 的默认值。它只覆盖引擎自己的状态和文件：发送邮件的 bolt 仍可能发两次。在 JStorm 和 Storm 上，普通的 bolt 是至少一次。
