import { script } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

const race = (name, input, output) => ({
  name,
  contenders: {
    'No console': script('flows/watched.js', input, where, output),
    'Watched in the console': script('flows/watched.js', input, where, output, 'watched'),
  },
})

export default async function* ({ rows, isWanted }) {
  // The short run shows what it costs to start a console, and the long one what it costs to keep one.
  yield { ...race('CSV filter with a console', await ordersCsv(rows), 'out.csv'), outputs: ['out.csv'] }
  const name = `CSV filter with a console, ${(10 * rows).toLocaleString('en-US')} rows`
  if (isWanted(name)) yield race(name, await ordersCsv(10 * rows), '/dev/null')
}
