version: 2

models:
  - name: orders
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: channel
        description: Where the order was placed.
