# Sorts orders into three files under out/. Try another threshold with: -p large=750
name: orders
params:
  large: 500
flow:
  - from: orders.csv
  - derive:
      net: ROUND(total * (1 - discount), 2)
  - id: triage
    route:
      - where: status = 'RETURNED'
        link: returned
      - where: net >= :large
        link: large
    once: true
  - input: triage.returned
    to: out/returned.csv
  - input: triage.large
    to: out/large.csv
  - input: triage.reject
    to: out/others.csv
