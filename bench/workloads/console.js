import { existsSync, linkSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { script } from '../harness/contenders.js'
import { ordersCsv, where } from '../harness/inputs.js'

const race = (name, input, output) => ({
  name,
  contenders: {
    'No console': script('flows/watched.js', input, where, output),
    'Watched in the console': script('flows/watched.js', input, where, output, 'watched'),
  },
})

/** A glob that reads one file six times over. */
function sixTimes(path) {
  const folder = `${path}-six-times`
  mkdirSync(folder, { recursive: true })
  const links = Array.from({ length: 6 }, (_, copy) => join(folder, `${copy}.csv`))
  for (const link of links) if (!existsSync(link)) linkSync(path, link)
  return join(folder, '*.csv')
}

export default async function* ({ rows }) {
  const input = await ordersCsv(rows)
  // The short run shows what it costs to start a console, and the long one what it costs to keep one.
  yield { ...race('CSV filter with a console, short', input, 'out.csv'), outputs: ['out.csv'] }
  yield race('CSV filter with a console, six times as long', sixTimes(input), '/dev/null')
}
