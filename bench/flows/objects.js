import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { flow, transform } from 'millrace'
import { objects, saveTally, tally, tallying } from '../harness/objects.js'

const [way, count] = process.argv.slice(2)
const source = objects(Number(count))
const wanted = (rows) => rows.filter("total >= 250 AND region = 'EU'")

if (way === 'stream') await pipeline(Readable.from(source), transform(wanted), tallying())
else for (const row of await wanted(flow().from([...source])).toArray()) tally(row)
saveTally()
