import { writeFileSync } from 'node:fs'
import { Writable } from 'node:stream'

export function* objects(count) {
  const regions = ['EU', 'US', 'UK']
  for (let id = 0; id < count; id++)
    yield { id, name: `n${id % 997}`, region: regions[id % 3], total: (id % 1000) + 0.5 }
}

const seen = { rows: 0, ids: 0 }

/** Counts a row toward the output by which contenders are compared. */
export function tally({ id }) {
  seen.rows++
  seen.ids += id
}

export const tallying = () =>
  new Writable({
    objectMode: true,
    write(row, _encoding, done) {
      tally(row)
      done()
    },
  })

export const saveTally = () => writeFileSync('out.csv', `rows,ids\n${seen.rows},${seen.ids}\n`)
