# Sums the squares of 1 to 6,000 by their first digit.
name: digits
spouts:
  - {id: squares, kind: squares, with: {count: 6000}}
bolts:
  - {id: flaky, with: {fail: 0.1}, outputs: [digit, square], inputs: [squares]}
  - {id: totals, kind: totals, parallelism: 2, inputs: [{from: flaky, grouping: fields, fields: [digit]}]}
  - {id: out, kind: write, with: {path: digits.csv}, inputs: [totals]}
