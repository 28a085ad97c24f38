name: export
connections:
  dw: ${env.WAREHOUSE}
flow:
  - from: dw
    table: sales
    incremental:
      column: order_id
  - to: sqlite:out/mart.db
    table: sales
