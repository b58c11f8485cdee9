{version: 1, resources: resources, name: counter, conf: {topology.state.checkpoint.interval.ms: 100},
spouts: [{id: numbers, kind: generate, with: {rate: 100, fields: {key: {choice: [a]}}}}],
bolts: [{id: count, kind: count, stateful: true, with: {by: [key]}, inputs: [{from: numbers, grouping: fields, fields: [key]}]},
  {id: print, kind: write, with: {path: "-", format: jsonl}, inputs: [{from: count}]}]}
