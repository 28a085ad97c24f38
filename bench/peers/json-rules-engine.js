// One engine for all rows, which uDSV reads. Facts are given as plain values, the engine's fastest form.
import { createReadStream, openSync, writeSync } from 'node:fs'
import { Engine } from 'json-rules-engine'
import { inferSchema, initParser } from 'udsv'
import { countNames, groups } from '../harness/order-rules.js'

const patterns = {}
const engine = new Engine()
engine.addOperator('noLongerThan', (text, length) => text.length <= length)
engine.addOperator('includes', (text, part) => text.includes(part))
engine.addOperator('startsWith', (text, part) => text.startsWith(part))
engine.addOperator('before', (day, other) => day < other)
engine.addOperator('multipleOf', (number, divisor) => number % divisor === 0)
engine.addOperator('matches', (text, pattern) => {
  patterns[pattern] ??= new RegExp(pattern)
  return patterns[pattern].test(text)
})
for (const [group, { rules }] of groups.entries()) {
  for (const { condition } of rules) {
    engine.addRule({ conditions: 'fact' in condition ? { all: [condition] } : condition, event: { type: `${group}` } })
  }
}

const quoted = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)
const outputs = ['passed.csv', 'failed.csv'].map((name) => openSync(name, 'w'))
const rows = []
let names
let parser

async function judgeRows() {
  const texts = ['', '']
  for (const row of rows.splice(0)) {
    const facts = {}
    for (const [column, name] of names.entries()) facts[name] = row[column]
    for (const name of ['order_id', 'customer_id', 'total', 'discount']) facts[name] = Number(facts[name])
    facts.rebate = facts.total * facts.discount
    const { failureEvents } = await engine.run(facts)
    const failures = groups.map(() => 0)
    for (const { type } of failureEvents) failures[type]++
    const failed = groups.filter(({ needs, rules }, at) => failures[at] >= (needs === 'all' ? 1 : rules.length)).length
    texts[+(failed > 0)] += `${row.map(quoted)},${groups.length},${failed},0,20,${failureEvents.length},0\n`
  }
  for (const [index, output] of outputs.entries()) writeSync(output, texts[index])
}

for await (const chunk of createReadStream(process.argv[2], { encoding: 'utf8' })) {
  if (!parser) {
    const schema = inferSchema(chunk)
    parser = initParser(schema)
    names = schema.cols.map(({ name }) => name)
    for (const output of outputs) writeSync(output, `${[...names, ...countNames]}\n`)
  }
  parser.chunk(chunk, parser.stringArrs, (row) => rows.push(row) > 0)
  await judgeRows()
}
parser.end()
await judgeRows()
