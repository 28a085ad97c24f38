import { digestOf } from '../harness/agree.js'
import { duckdb, job, script } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'
import { countNames, groups } from '../harness/order-rules.js'

const outputs = ['passed.csv', 'failed.csv']

const rules = {
  groups: groups.map(({ id, needs, rules }) => ({
    id,
    [needs]: rules.map(({ id, check }) => ({ id, check, message: `order {order_id} fails ${id}` })),
  })),
}

const checked = (orders, ...more) =>
  job(
    { from: orders },
    { id: 'checked', rules },
    { to: outputs[0] },
    { input: 'checked.reject', to: outputs[1] },
    ...more,
  )

/** The orders with their counts. Each check is computed once. */
function checkedInSql(orders) {
  const flag = ({ id }) => `"failed ${id}"`
  const all = groups.flatMap(({ rules }) => rules)
  const flags = all.map(
    (rule) => `(${rule.check.replace('REGEXP_LIKE', 'regexp_matches')}) IS NOT TRUE AS ${flag(rule)}`,
  )
  const failed = groups.map(({ needs, rules }) => `(${rules.map(flag).join(needs === 'all' ? ' OR ' : ' AND ')})`)
  const sum = (terms) => terms.map((term) => `${term}::INT`).join(' + ')
  const counts = [groups.length, sum(failed), 0, all.length, sum(all.map(flag)), 0]
  return `SELECT * EXCLUDE (${all.map(flag)}), ${counts.map((count, index) => `${count} AS ${countNames[index]}`)}
    FROM (SELECT *, ${flags} FROM read_csv('${orders}'))`
}

const copies = ['=', '>'].map(
  (sign, index) => `COPY (FROM checked WHERE ruleengine_groups_failed ${sign} 0) TO '${outputs[index]}'`,
)

const onRows = (count) => `${count.toLocaleString('en-US')} CSV rows`

export default async function* ({ rows }) {
  const orders = await ordersCsv(rows)
  yield {
    name: 'Twenty rules, CSV to passed and failed',
    outputs,
    // DuckDB is not held to the order of the rows.
    digest: (path) => digestOf(path, { ordered: false }),
    contenders: {
      Millrace: checked(orders),
      // A table is faster than reading the file once for each output.
      DuckDB: duckdb(`CREATE TEMP TABLE checked AS ${checkedInSql(orders)}`, ...copies),
    },
  }

  const fewer = Math.ceil(rows / 15)
  const few = await ordersCsv(fewer)
  yield {
    name: `Twenty rules on ${onRows(fewer)}`,
    outputs,
    contenders: { Millrace: checked(few), 'json-rules-engine': script('peers/json-rules-engine.js', few) },
  }

  const details = { input: 'checked.details', filter: 'ruleengine_rule_failed' }
  yield {
    name: `Details of twenty rules on ${onRows(fewer)}`,
    outputs,
    contenders: {
      'Millrace, nothing on details': checked(few),
      'Millrace, failed rules written': checked(few, details, { to: 'details.csv' }),
    },
  }
}
