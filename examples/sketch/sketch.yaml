# A design tried out before any code exists. A component without a kind is a model:
# it has only the streams, the cost and the faults that you give it.
name: sketch
conf:
  topology.workers: 2
  topology.max.spout.pending: 100

spouts:
  - id: uploads
    with:
      rate: 200
      count: 600
      fields: {user: {zipf: {n: 50, prefix: user-}}}   # a few users upload most
    outputs: {default: [user, photo]}

bolts:
  - id: resize
    # Two tasks at 15ms each manage 133 photos a second, and 200 come: this is the
    # bottleneck. Watch its capacity and the spout's pending, then try 4 tasks.
    parallelism: 2
    with: {cost: 15ms, fanout: 3}
    outputs: {default: [user, photo, size]}
    inputs:
      - {from: uploads}

  - id: store
    parallelism: 3
    # One failed thumbnail fails its whole tree, so the photo is resized again.
    with: {cost: 1ms, fail: 0.02}
    inputs:
      - {from: resize, grouping: fields, fields: [user]}
