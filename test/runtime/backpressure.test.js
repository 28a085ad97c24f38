import { Writable } from 'node:stream'
import { flow } from 'millrace'
import t from 'tap'
import { failureOf, never, settled } from '../support/flows.js'

const MOST_BYTES_AHEAD = 64 << 20
const WIDE = 'x'.repeat(1000)

const sources = {
  bytes(count) {
    const piece = Buffer.from(`1,${WIDE}\n`.repeat(64))
    async function* pieces() {
      yield 'n,wide\n'
      while (count(piece.length)) yield piece
    }
    return [pieces(), { format: 'csv' }]
  },
  objects(count) {
    function* rows() {
      while (count(WIDE.length)) yield { n: 1, wide: WIDE }
    }
    return [rows()]
  },
  'objects of a megabyte': (count) => {
    async function* rows() {
      while (count(1000 * WIDE.length)) yield { n: 1, wide: WIDE.repeat(1000) }
    }
    return [rows()]
  },
}

/** Each calls `stall` once it has rows, and never gets further. */
const stalls = {
  'a byte stream': (rows, stall) => rows.to(new Writable({ write: stall })),
  'a sink function': (rows, stall) => rows.to(stall),
  'a map': (rows, stall) => rows.map(stall).to('discard'),
}

t.jobs = 3

for (const [sourceName, source] of Object.entries(sources)) {
  for (const [stallName, attach] of Object.entries(stalls)) {
    t.test(`${stallName} that stalls on one branch stops a source of ${sourceName}`, async (t) => {
      let [bytes, stalled] = [0, false]
      function count(more) {
        bytes += more
        return bytes < 2 * MOST_BYTES_AHEAD
      }
      function stall() {
        stalled = true
        return never()
      }
      const rows = flow().from(...source(count))
      rows.to('discard')
      const stop = new AbortController()
      const ended = failureOf(attach(rows, stall).run({ signal: stop.signal, threads: 2 }))
      const read = await settled(() => stalled && bytes)
      t.ok(read < MOST_BYTES_AHEAD, `it read ${read} bytes`)
      stop.abort()
      t.match(await ended, { name: 'AbortError' })
    })
  }
}
