version: 2
title: {en: Event time and late rows, zh: 事件时间与迟到数据}
about:
  en: Count by the time in the data, and deal with rows that come late
  zh: 按数据中的时间计数，并处理迟到的数据
topology: |
  name: visits
  spouts:
    - id: visits
      kind: file
      with: {path: visits.csv}
  bolts:
    - id: minute
      kind: window
      with: {time: at, length: 1m, lag: 0s, aggregates: {visits: count}}
      inputs:
        - {from: visits}
    - id: report
      kind: write
      with: {path: report.csv}
      inputs:
        - {from: minute}
files:
  visits.csv: |
    at,user
    2025-03-14T10:00:05Z,ana
    2025-03-14T10:00:50Z,bo
    2025-03-14T10:01:10Z,chen
    2025-03-14T10:00:55Z,dara
    2025-03-14T10:02:05Z,eli
    2025-03-14T10:01:50Z,fay
    2025-03-14T10:02:30Z,gus
    2025-03-14T10:00:40Z,hui
steps:
  - say:
      en: >
        *minute* counts visits by the time in each row, its *event time*, and not by the clock. The
        file's eight rows are a little out of order. Press `s` to submit.
      zh: "*minute* 按每行数据自带的时间（*事件时间*）而不是时钟来统计访问量。文件中的八行数据有些乱序。按 `s` 提交。"
    until: finished && current
    solution: {submit: true}

  - say:
      en: >
        A window closes when the *watermark*, the latest time seen, passes its end. A row that comes after
        that is *late*. On Run (`4`), select *minute*: how many were?
      zh: "*水位*（watermark）是已见到的最大时间，它越过窗口的终点时窗口就关闭。之后才到的数据就是*迟到*的。在“运行”页（`4`）选中 *minute*：迟到了几行？"
    until: finished && current
    ask:
      compute: measured("minute").late
      why:
        en: "dara's 10:00:55 came after chen's 10:01:10, which had closed the minute from 10:00."
        zh: 例如 dara 的 10:00:55 排在 chen 的 10:01:10 之后，而后者已经关闭了从 10:00 开始的那一分钟。

  - say:
      en: >
        *lag* holds the watermark back, so that windows wait. On Build (`1`), select *minute*, press
        `enter`, and set *lag* to `30s`. Then `enter`, `s` and `R`.
      zh: "*lag* 让水位滞后，使窗口多等一会儿。在“搭建”页（`1`）选中 *minute*，按 `enter`，把 *lag* 设为 `30s`，再按 `enter`、`s` 和 `R`。"
    until: finished && current && measured("minute").late == 1
    slips:
      - when: finished && current && measured("minute").late == 0
        say: {en: "That waits for every row, and delays every result. Try `30s`.", zh: 这样会等到所有数据，每个结果也都被推迟。试试 `30s`。}
    solution:
      set: {bolts/0/with/lag: 30s}
      submit: true

  - say:
      en: One row is still late, by nearly two minutes. What would a *lag* of two minutes cost on a live stream?
      zh: 还有一行迟到，晚了将近两分钟。在实时数据流上，把 *lag* 设为两分钟的代价是什么？
    ask:
      choices:
        - {en: Some rows would be counted twice, zh: 有些数据会被数两次}
        - {en: Each window would be three minutes long, zh: 每个窗口会变成三分钟长}
        - {en: Each result would come two minutes later, zh: 每个结果都要晚两分钟才出来}
      answer: c
      why:
        en: No lag catches every row, so the choice is between waiting and being complete.
        zh: 再大的 lag 也不能保证等到所有数据，所以要在及时和完整之间取舍。

  - say:
      en: >
        Late rows are not lost: they leave on the stream *late*. On Build, select *minute*, press `a` and
        choose *write*. Set *stream* to *late* with `→` and, further down, *path* to `late.csv`. Then `enter`.
      zh: >
        迟到的数据不会丢失：它们从名为 *late* 的 stream 发出。在“搭建”页选中 *minute*，按 `a` 并选择 *write*，
        用 `→` 把 *stream* 设为 *late*，再往下把 *path* 设为 `late.csv`，然后按 `enter`。
    until: readers("minute", "late") > 0 && errors == 0
    slips:
      - when: len(kinds) > 3 && readers("minute", "late") == 0
        say: {en: "The new bolt does not read *late* of *minute*. `u` undoes.", zh: 新的 bolt 没有订阅 *minute* 的 *late*。按 `u` 撤销。}
    solution:
      append: {bolts: {id: write, kind: write, with: {path: late.csv}, inputs: [{from: minute, stream: late}]}}

  - say:
      en: With the new bolt selected, the In pane shows the rows that it will get. Whose visit came too late?
      zh: 选中新的 bolt，“输入”窗格会显示它将收到的数据。是谁的访问迟到了？
    screen: Build
    ask:
      answer: hui

  - say:
      en: Press `s` and `R`, and that row is written to late.csv.
      zh: 按 `s` 和 `R`，这一行就会写入 late.csv。
    until: finished && current && readers("minute", "late") > 0
    solution: {submit: true}

slips:
  - when: errors > 0
    say: {en: "The draft has an error: see Problems, on Build.", zh: 草稿有错误：见“搭建”页的“问题”窗格。}
  - when: step >= 6 && readers("minute", "late") == 0
    say: {en: "No bolt reads *late* any more.", zh: 已经没有 bolt 订阅 *late* 了。}
  - when: step == 2 && status != "" && !current
    say: {en: "Another draft runs. `s`, then `R`, replaces it.", zh: 运行的是另一份草稿。按 `s` 再按 `R` 替换它。}
end:
  en: >
    The data's own times decide every result, so a file gives the same windows however fast it is read.
    A late row that no bolt reads fails the run, and so is never lost unseen.
  zh: 每个结果都由数据自己的时间决定，所以无论读得多快，同一个文件总是得到同样的窗口。没有 bolt 接收的迟到数据会让运行失败，所以不会悄悄丢失。
