# Only this folder's program knows these kinds and this grouping:
#   go run ./examples/custom run examples/custom/collatz.yaml
name: collatz
conf:
  topology.max.spout.pending: 1000

spouts:
  - id: numbers
    kind: numbers
    with: {below: 1000000}

bolts:
  - id: heats
    kind: longest
    parallelism: 4
    inputs:
      - {from: numbers, grouping: custom, name: blocks}

  # The heats flush first, so the final has all their winners by its own flush.
  - id: final
    kind: longest
    inputs:
      - {from: heats, grouping: global}

  - id: show
    kind: write
    with: {path: "-"}
    inputs:
      - {from: final}
