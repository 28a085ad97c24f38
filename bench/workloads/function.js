import { script } from '../harness/contenders.js'
import { ordersCsv } from '../harness/inputs.js'

export default async function* ({ rows }) {
  const pipe = { from: await ordersCsv(rows), to: 'out.csv' }
  yield {
    name: 'A function on every row, pipe to pipe',
    outputs: ['out.csv'],
    contenders: {
      Millrace: { ...script('flows/function.js'), pipe },
      'fast-csv with Highland': { ...script('peers/fast-csv-function.js'), pipe },
    },
  }
}
