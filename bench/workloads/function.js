import { script } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'
import { ordersJsonl } from '../peers/json-orders.js'

const JSON_RACE = 'A function on every JSON line, pipe to pipe'

export default async function* ({ rows, isWanted }) {
  const pipe = { from: await ordersCsv(rows), to: 'out.csv' }
  yield {
    name: 'A function on every row, pipe to pipe',
    outputs: ['out.csv'],
    contenders: {
      Millrace: { ...script('flows/function.js'), pipe },
      'fast-csv with Highland': { ...script('peers/fast-csv-function.js'), pipe },
    },
  }
  if (!isWanted(JSON_RACE)) return
  const lines = { from: await ordersJsonl(rows), to: 'out.jsonl' }
  yield {
    name: JSON_RACE,
    outputs: ['out.jsonl'],
    contenders: {
      Millrace: { ...script('flows/function-json.js'), pipe: lines },
      'Highland with JSON.parse': { ...script('peers/highland-json-function.js'), pipe: lines },
    },
  }
}
