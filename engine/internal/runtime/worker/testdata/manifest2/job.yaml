# Halfway through, this has open messages, tuples that wait their turn, open results, and state of every sort.
conf: {topology.message.timeout.secs: 2}
spouts:
  - {id: src, kind: generate, with: {count: 100, rate: 20, fields: {n: sequence}}}
bolts:
  - {id: keyed, kind: map, with: {fields: {n: n, k: n % 3}}, inputs: [src]}
  - {id: lossy, with: {drop: 0.04}, outputs: [n, k], inputs: [keyed]}
  - {id: first, kind: dedupe, parallelism: 2, with: {by: [n]}, inputs: [lossy]}
  - {id: again, with: {drop: 0.1}, outputs: [n, k], inputs: [first]}
  - {id: totals, kind: count, parallelism: 2, with: {by: [k], sum: n, emit: final}, inputs: [keyed]}
  - {id: per, kind: window, with: {length: 10ms, slide: 5ms, time: n, time_format: ms, lag: 2ms, by: [k]}, inputs: [again]}
  - {id: visits, kind: window, with: {gap: 5ms, time: n, time_format: ms, by: [k]}, inputs: [keyed]}
  - {id: pairs, kind: join, with: {on: [n]}, inputs: [src, lossy]}
  - {id: a, kind: write, with: {path: rows.jsonl}, inputs: [keyed]}
  - {id: b, kind: write, with: {path: totals.jsonl}, inputs: [totals]}
  - {id: c, kind: write, with: {path: per.jsonl}, inputs: [per]}
  - {id: d, kind: write, with: {path: visits.jsonl}, inputs: [visits]}
  - {id: e, kind: write, with: {path: pairs.jsonl}, inputs: [pairs]}
