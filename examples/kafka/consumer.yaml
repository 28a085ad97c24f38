# Sends large European orders to a topic of their own, and whatever cannot be read to a dead-letter topic.
name: big-orders
params:
  broker: 127.0.0.1:9092
  min: 250
errors:
  to: kafka://${broker}/orders-dead
  create: { partitions: 1 }
flow:
  - id: orders
    from: kafka://${broker}/orders
  - id: big
    filter: total >= :min AND region IN ('EU', 'UK')
  - derive:
      net: ROUND(total * (1 - discount), 2)
  - id: big-orders
    to: kafka://${broker}/big-orders
    create: { partitions: 3 }
