import assert from 'node:assert/strict'
import fc from 'fast-check'
import { flow } from 'millrace'
import { property, textOf } from '../../data/property.js'
import { csvOf } from '../../support/flows.js'
import { load, merging, placesOf } from './helpers.js'

const awkward = textOf(['a', '"', ',', '\n', '\r', '\t', '\\', '\\N', '\\.', ' ', 'é', '😀', '\u0001', "'", '0', '+00'])
const inQuotes = (text) => `"${text.replaceAll('"', '""')}"`

export function propertyCases(t, fresh) {
  const rowOf = fc.record({
    s: awkward,
    i: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
    f: fc.double({ noNaN: true }).map((value) => value + 0),
    at: fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true }),
  })
  async function roundTrip(rows, asCsv) {
    const db = await fresh()
    await db.sql('CREATE TABLE t (s text, i bigint, f double precision, at timestamp)')
    const lines = rows.map(({ s, i, f, at }) => [inQuotes(s), i, f, at.toISOString()].join())
    const source = asCsv ? { columns: { s: 'text' }, delimiter: ',' } : {}
    assert.deepEqual(await load(db, asCsv ? csvOf('s,i,f,at', lines) : rows, {}, { source }), [])
    const stored = await db.sql('SELECT s, CAST(i AS text) AS i, f FROM t')
    assert.deepEqual(
      stored,
      rows.map(({ s, i, f }) => ({ s, i: `${i}`, f })),
    )
    const back = await flow().from(db.location, { table: 't' }).toArray()
    assert.deepEqual(
      back.map((row) => ({ ...row, i: BigInt(row.i) })),
      rows.map((row) => ({ ...row })),
    )
  }
  property(
    t,
    'values come back as they went',
    [fc.array(rowOf, { minLength: 1, maxLength: 60, size: 'max' }), fc.boolean()],
    roundTrip,
    12,
  )

  const changes = fc.array(fc.tuple(fc.nat(30), fc.integer({ min: -1, max: 8 })), { maxLength: 150, size: 'max' })
  async function asOneAtATime(rows, mode, chunkBytes) {
    const db = await fresh()
    await db.sql(`CREATE TABLE t (id int ${mode === 'unindexed' ? '' : 'PRIMARY KEY'}, v int CHECK (v >= 0))`)
    const model = new Map()
    const refused = rows.flatMap(([id, v], i) => {
      if (v < 0 || (mode === 'append' && model.has(id))) return [i + 2]
      model.set(id, v)
      return []
    })
    const errors = await load(db, csvOf('id,v', rows), mode === 'append' ? {} : merging, { chunkBytes })
    assert.deepEqual(placesOf(errors), refused)
    if (db.path) assert.deepEqual(await db.sql("SELECT name FROM sqlite_schema WHERE name LIKE 'millrace%'"), [])
    const expected = Array.from(model, ([id, v]) => ({ id, v })).sort((a, b) => a.id - b.id)
    assert.deepEqual(await db.sql('SELECT * FROM t ORDER BY id'), expected)
  }
  const modes = fc.constantFrom('append', 'merge', 'unindexed')
  property(t, 'rows load as if one at a time', [changes, modes, fc.constantFrom(100, 4096)], asOneAtATime, 12)
}
