import { job, millrace, script } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

export default async function* () {
  const input = await ordersCsv(5)
  yield {
    name: 'Five rows',
    contenders: {
      'node -e 0': { node: ['-e', '0'] },
      'Millrace, command line': millrace('filter', where, input, '-o', 'out.csv'),
      'Millrace, job file': job({ from: input }, { filter: where }, { to: 'out.csv' }),
      'Millrace, library': script('flows/filter.js', input, where),
    },
  }
}
