// Damages batches, and prints what came of reading them. It runs in a process of its own, so that its memory shows.

import assert from 'node:assert/strict'
import { setImmediate as nextTurn } from 'node:timers/promises'
import fc from 'fast-check'
import { indexRecords } from '../../../../dist/connectors/kafka/codec/index-records.js'
import { COMPRESSIONS } from '../../../../dist/connectors/kafka/codec/types.js'
import { build, fetchedFrom, numbered, recordsOf } from '../../../support/kafka-records.js'
import { peakMiB } from '../../../support/peak.js'

const records = numbered(12).map((each) => ({ ...each, timestamp: 1, key: 'key'.repeat(9), headers: [['a', 'b']] }))
const samples = COMPRESSIONS.map((compression) => build(records, { compression }).batches[0].bytes)
const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xff))
const edits = fc.array(fc.tuple(fc.nat(1000), byte, fc.integer({ min: 1, max: 5 })), { minLength: 1, maxLength: 3 })
const outcomes = { read: 0, refused: 0 }

const property = fc.asyncProperty(fc.constantFrom(...samples), edits, fc.nat(3000), async (sample, changes, cut) => {
  const bytes = sample.slice(0, 61 + cut)
  new DataView(bytes.buffer).setInt32(8, bytes.length - 12)
  for (const [at, value, length] of changes) bytes.fill(value, at % bytes.length, (at % bytes.length) + length)
  // The checksum is made after the damage, or nothing would get past it.
  const fetched = fetchedFrom([{ partition: 0, bytes }])
  try {
    const index = indexRecords(fetched.bytes, fetched.parts)
    for (const { bounds } of [index.keys, index.values, index.headers]) {
      assert.ok(bounds.every((at, i) => at >= (i % 2 ? bounds[i - 1] : -1) && at <= index.bytes.length))
    }
    recordsOf(fetched)
    outcomes.read++
  } catch (error) {
    assert.match(`${error.name} ${error.message}`, /^Fault topic t, partition 0, offset -?[\d.e+]+: cannot read/)
    outcomes.refused++
  }
  await nextTurn()
})
await fc.assert(property, { seed: 5, numRuns: 20 * Number(process.env.FUZZ_RUNS ?? 300) })

for (const compression of COMPRESSIONS.slice(1)) {
  const [bomb] = build([{ value: '\0'.repeat(1 << 20) }], { compression }).batches
  const { bytes, parts } = fetchedFrom(Array(300).fill(bomb))
  assert.throws(() => indexRecords(bytes, parts, { limit: 16 << 20 }), /it expands to more than 16777216 bytes/)
}

console.log(JSON.stringify({ ...outcomes, peakMiB: peakMiB() }))
