import { millrace, script } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

export default async function* ({ rows }) {
  const input = await ordersCsv(10 * rows)
  const stalled = { from: input, to: '/dev/null', stall: 5 }
  yield {
    name: 'Ten times the rows',
    contenders: {
      Filter: millrace('filter', where, input, '-o', 'out.csv'),
      'Filter with rejects': millrace('filter', where, input, '-o', 'out.csv', '--reject', 'rest.csv'),
      'Filter, reader stalled for 5 s': { ...millrace('filter', where), pipe: stalled },
      'A function on every row, reader stalled for 5 s': { ...script('flows/function.js'), pipe: stalled },
    },
  }
}
