import { Readable, Transform } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { objects, saveTally, tally, tallying } from '../harness/objects.js'

const [peer, count] = process.argv.slice(2)
const source = objects(Number(count))
const isWanted = ({ total, region }) => total >= 250 && region === 'EU'

const peers = {
  async Highland() {
    const { default: highland } = await import('highland')
    await pipeline(highland(Readable.from(source)).filter(isWanted).toNodeStream({ objectMode: true }), tallying())
  },
  Transform() {
    const transform = (row, _encoding, done) => done(null, isWanted(row) ? row : undefined)
    return pipeline(Readable.from(source), new Transform({ objectMode: true, transform }), tallying())
  },
  'Array.filter': () => [...source].filter(isWanted).forEach(tally),
}
await peers[peer]()
saveTally()
