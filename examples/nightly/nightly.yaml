# Every kind of step. It needs PostgreSQL and R:
#   WAREHOUSE=postgres://user@localhost/dw millrace run examples/nightly/nightly.yaml
name: nightly
params:
  least: 500
connections:
  dw: ${env.WAREHOUSE}
schedule:
  cron: 30 2 * * *
  timeZone: Europe/Brussels
tasks:
  audit:
    module: audit.mjs
    settings:
      by: nightly
steps:
  - id: schema
    connection: dw
    sql: |
      CREATE TABLE IF NOT EXISTS orders (order_id bigint PRIMARY KEY, region text, total numeric);
      CREATE TABLE IF NOT EXISTS sales (order_id bigint, region text, total numeric);
      CREATE TABLE IF NOT EXISTS regions (region text PRIMARY KEY, orders bigint, total numeric);
      CREATE TABLE IF NOT EXISTS audit (who text, batch int, sales bigint);
      CREATE OR REPLACE PROCEDURE roll_up(INOUT batch int, OUT best text) LANGUAGE plpgsql AS $$
      BEGIN
        DELETE FROM regions;
        INSERT INTO regions SELECT region, count(*), sum(total) FROM sales GROUP BY region;
        SELECT region INTO best FROM regions ORDER BY total DESC LIMIT 1;
        batch := batch + 1;
      END $$

  - id: stage
    flow:
      - from: ../orders.csv
      - select: [order_id, region, total]
      - to: dw
        table: orders
        mode: merge
        key: order_id

  - id: load
    retry: 2
    flow:
      - from: dw
        table: orders
        incremental:
          column: order_id
      - filter: total >= :least
      - to: dw
        table: sales

  - id: rollup
    when: :load.rows > 0
    procedure: roll_up
    connection: dw
    params:
      batch: 0
    keep: batch

  # The audit runs beside the report.
  - id: audit
    when: :load.rows > 0
    wait: false
    task: audit
    connection: dw

  - id: report
    script: report.R
    timeout: 5m
    input:
      from: dw
      query: SELECT * FROM regions ORDER BY region

  - id: pack
    command: [gzip, --keep, --force, out/report.txt]

  - id: next
    queue: export.yaml
