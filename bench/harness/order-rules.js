// Twenty rules about orders. Each has its check for Millrace, and its condition for json-rules-engine.

const is = (fact, operator, value) => ({ fact, operator, value })
const fact = (name) => ({ fact: name })
const all = (...conditions) => ({ all: conditions })
const rule = (id, check, condition) => ({ id, check, condition })

export const groups = [
  {
    id: 'identity',
    needs: 'all',
    rules: [
      rule('order', 'order_id > 0', is('order_id', 'greaterThan', 0)),
      rule(
        'customer',
        'customer_id BETWEEN 1 AND 109000',
        all(is('customer_id', 'greaterThanInclusive', 1), is('customer_id', 'lessThanInclusive', 109_000)),
      ),
      rule('named', 'customer_name IS NOT NULL', is('customer_name', 'notEqual', '')),
      rule('short', 'LENGTH(status) <= 10', is('status', 'noLongerThan', 10)),
      rule('two-words', "customer_name LIKE '% %'", is('customer_name', 'includes', ' ')),
    ],
  },
  {
    id: 'codes',
    needs: 'all',
    rules: [
      rule(
        'region',
        "region IN ('EU', 'UK', 'US', 'APAC', 'LATAM')",
        is('region', 'in', ['EU', 'UK', 'US', 'APAC', 'LATAM']),
      ),
      rule('capitals', "REGEXP_LIKE(region, '^[A-Z]{2,5}$')", is('region', 'matches', '^[A-Z]{2,5}$')),
      rule(
        'status',
        "status IN ('NEW', 'PAID', 'SHIPPED', 'RETURNED')",
        is('status', 'in', ['NEW', 'PAID', 'SHIPPED', 'RETURNED']),
      ),
      rule('no-test', "status NOT LIKE 'TEST%'", { not: is('status', 'startsWith', 'TEST') }),
      rule('no-dash', "region <> '-'", is('region', 'notEqual', '-')),
    ],
  },
  {
    id: 'amounts',
    needs: 'all',
    rules: [
      rule('least', 'total >= 5', is('total', 'greaterThanInclusive', 5)),
      rule('most', 'total < 990', is('total', 'lessThan', 990)),
      rule(
        'discount',
        'discount BETWEEN 0 AND 0.2',
        all(is('discount', 'greaterThanInclusive', 0), is('discount', 'lessThanInclusive', 0.2)),
      ),
      rule('rebate', 'total * discount < 140.0001', is('rebate', 'lessThan', 140.0001)),
      rule('period', 'start_dt < end_dt', is('start_dt', 'before', fact('end_dt'))),
      rule('recent', "order_dt >= '2024-01-15'", { not: is('order_dt', 'before', '2024-01-15') }),
    ],
  },
  {
    id: 'terms',
    needs: 'any',
    rules: [
      rule(
        'in-period',
        'order_dt BETWEEN start_dt AND end_dt',
        all({ not: is('order_dt', 'before', fact('start_dt')) }, { not: is('end_dt', 'before', fact('order_dt')) }),
      ),
      rule('returned', "status = 'RETURNED'", is('status', 'equal', 'RETURNED')),
      rule('small', 'total < 100', is('total', 'lessThan', 100)),
      rule('even', 'customer_id % 2 = 0', is('customer_id', 'multipleOf', 2)),
    ],
  },
]

export const countNames = ['groups', 'groups_failed', 'groups_skipped', 'rules', 'rules_failed', 'actions'].map(
  (name) => `ruleengine_${name}`,
)
