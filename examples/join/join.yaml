# Orders meet their payments, whichever comes first; what is still owed is reported.
name: join

spouts:
  - id: orders
    kind: file
    with: {path: orders.csv}
  - id: payments
    kind: file
    with: {path: payments.jsonl}

bolts:
  - id: match
    kind: join
    parallelism: 2
    with:
      on: [order]
      length: 20s   # how long a tuple waits for its partner
      type: left    # an order that finds none still comes out, with paid: null
    inputs:
      # Both sides are grouped on the key, so that partners reach the same task.
      - {from: orders, grouping: fields, fields: [order]}
      - {from: payments, grouping: fields, fields: [order]}

  - id: balance
    kind: map
    with:
      fields: {order: order, item: item, owed: "round((price - (paid ?? 0)) * 100) / 100"}
    inputs:
      - {from: match}

  - id: unpaid
    kind: filter
    with: {expr: owed > 0}
    inputs:
      - {from: balance}

  - id: print
    kind: write
    with: {path: "-", format: csv}
    inputs:
      - {from: unpaid}
