version: 2
title: {en: Groupings and skew, zh: 分组与数据倾斜}
about:
  en: See one hot key overload one task, and spread it
  zh: 观察热点 key 如何压垮一个 task，再把它分散开
topology: |
  name: clicks
  conf: {topology.max.spout.pending: 200}
  spouts:
    - id: clicks
      kind: generate
      with:
        rate: 400
        fields: {page: {choice: [home, home, home, home, home, home, shop, cart, help, blog]}}
  bolts:
    - id: tally
      parallelism: 4
      with: {cost: 3ms}
      inputs:
        - {from: clicks, grouping: shuffle}
steps:
  - say:
      en: >
        A *grouping* says which of a bolt's tasks gets each tuple. Here *tally* has four tasks, and a
        *shuffle*. Press `s` to submit.
      zh: "*分组*（grouping）决定每个 tuple 发给 bolt 的哪个 task。这里 *tally* 有四个 task，使用 *shuffle* 分组。按 `s` 提交。"
    until: status == "active"
    solution: {submit: true}

  - say:
      en: Press `4`, and select *tally* with `↓`. The Tasks pane shows each task's tuples. How does a shuffle share them?
      zh: 按 `4`，用 `↓` 选中 *tally*。Task 窗格显示每个 task 收到的 tuple 数。shuffle 是怎样分配它们的？
    ask:
      choices:
        - {en: One task gets most of them, zh: 大部分发给了一个 task}
        - {en: Each task gets about as many, zh: 每个 task 收到的差不多}
        - {en: Each task gets every tuple, zh: 每个 task 都收到全部 tuple}
      answer: b
      why:
        en: A shuffle pays no attention to what a tuple holds.
        zh: shuffle 不关心 tuple 的内容。

  - say:
      en: >
        To count by page, equal pages must meet in one task. On Build (`1`), select *tally* with `→`,
        press `enter`, go down to *grouping* and choose *fields* with `→`. Then `enter`.
      zh: >
        要按页面计数，相同的页面必须发到同一个 task。在“搭建”页（`1`）用 `→` 选中 *tally*，按 `enter`，
        向下移到 *grouping*，用 `→` 选择 *fields*，再按 `enter`。
    until: grouping("clicks", "tally") == "fields" && readers("clicks", "default") > 0 && errors == 0
    solution:
      set: {bolts/0/inputs/0: {from: clicks, grouping: fields, fields: [page]}}

  - say:
      en: Press `s`. The name is taken by the running one, so press `R` to replace it.
      zh: 按 `s`。名称已被运行中的拓扑占用，所以再按 `R` 替换它。
    until: current && status == "active" && grouping("clicks", "tally") == "fields"
    solution: {submit: true}

  - say:
      en: >
        On Run (`4`), one task of *tally* now does most of the work: that is *skew*. Select *tally*,
        and press `e` to see its keys. Which page is to blame?
      zh: >
        在“运行”页（`4`）可以看到，*tally* 的一个 task 承担了大部分工作：这就是*数据倾斜*。
        选中 *tally*，按 `e` 查看它的 key。是哪个页面造成的？
    ask:
      answer: home
      why:
        en: Six clicks in ten are on it. More tasks would not help, since one key always goes to one task.
        zh: 十次点击中有六次是它。增加 task 没有用，因为同一个 key 总是发给同一个 task。

  - say:
      en: With *tally* selected, press `w`, type `home` and `enter`, to see how its hash picks a task. What is that task's id?
      zh: 选中 *tally*，按 `w`，输入 `home` 并按 `enter`，看它的哈希值如何选出 task。那个 task 的 id 是多少？
    screen: Run
    until: measured("tally").executed > 100
    ask:
      compute: measured("tally").busiest

  - say:
      en: >
        A *partial_key* grouping lets each key use the less busy of two tasks. Press `esc` and `1`, change
        *tally*'s grouping to *partial_key*, and then press `s` and `R`.
      zh: >
        *partial_key* 分组让每个 key 在两个 task 中选择较空闲的一个。按 `esc` 和 `1`，
        把 *tally* 的 grouping 改为 *partial_key*，再按 `s` 和 `R`。
    until: current && status == "active" && grouping("clicks", "tally") == "partial_key"
    solution:
      set: {bolts/0/inputs/0/grouping: partial_key}
      submit: true

slips:
  - when: errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
  - when: readers("clicks", "default") == 0
    say: {en: "*tally* must read the stream *default* of *clicks*.", zh: "*tally* 必须订阅 *clicks* 的 *default* stream。"}
  - when: step in 4..6 && grouping("clicks", "tally") != "fields"
    say: {en: "*tally* no longer has a *fields* grouping.", zh: "*tally* 的分组已经不是 *fields* 了。"}
end:
  en: >
    On Run (`4`), two tasks now share the hot key. The price is that its count comes in two parts,
    which a later bolt must add up.
  zh: 在“运行”页（`4`）可以看到，热点 key 现在由两个 task 分担。代价是它的计数分成了两部分，需要下游的 bolt 再汇总。
