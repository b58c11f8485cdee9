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
      type: left    # an order that finds no payment still comes out, with paid: null
    # With no grouping written, both sides go by the key, so partners reach the same task.
    inputs: [orders, payments]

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
