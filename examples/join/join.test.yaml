cases:
  - name: unpaid and underpaid orders are reported
    input:
      orders: [[1, rope, 12.25], [2, lamp, 41.75], [3, boots, 89.5]]
      payments:
        - {order: 3, paid: 80}
        - {order: 1, paid: 12.25}
        - {order: 9, paid: 5}   # for no order
    expect:
      print:
        - {order: 2, item: lamp, owed: 41.75}
        - {order: 3, item: boots, owed: 9.5}
