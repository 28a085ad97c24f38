import assert from 'node:assert/strict'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { property } from '../../data/property.js'
import { importPeak } from '../../support/peak.js'
import { workspace } from '../../support/workspace.js'
import { literal, sql, textsIn, typesIn, writeWithDuckDb } from './duckdb.js'
import { kinds, orNull } from './kinds.js'

const { path } = workspace(t)

/** A column repeats a few values. */
const columns = kinds.chain((kind) => fc.array(fc.oneof(orNull(kind), kind.values), { minLength: 1, maxLength: 7 }))

const tables = fc.record({
  columns: fc.array(columns, { minLength: 1, maxLength: 6 }),
  rows: fc.oneof({ arbitrary: fc.nat(70), weight: 12 }, fc.constantFrom(2049, 8300)),
  run: fc.constantFrom(1, 30),
})

const theirOptions = fc
  .tuple(
    fc.constantFrom('snappy', 'zstd', 'gzip', 'brotli', 'lz4_raw', 'uncompressed').map((codec) => `CODEC ${codec}`),
    fc.constantFrom('PARQUET_VERSION V1', 'PARQUET_VERSION V2'),
    fc.constantFrom('ROW_GROUP_SIZE 2048', 'ROW_GROUP_SIZE 100000'),
    fc.constantFrom('DICTIONARY_SIZE_LIMIT 0', 'DICTIONARY_SIZE_LIMIT 100'),
  )
  .map((options) => options.join(', '))

const ourOptions = fc.record({
  codec: fc.constantFrom('snappy', 'zstd', 'gzip', 'brotli', 'lz4', 'none'),
  groups: fc.constantFrom(1, 2, 9),
})

let count = 0

property(
  t,
  'we read what DuckDB writes, and it reads the same types and values from our copy',
  [tables, theirOptions, ourOptions],
  async ({ columns, rows, run }, theirs, { codec, groups }) => {
    const cells = columns.map(
      (values, c) => `[${values.map(({ sql }) => sql)}][1 + i // ${run} % ${values.length}] c${c}`,
    )
    const input = await writeWithDuckDb(path(`${count++}.parquet`), `SELECT ${cells} FROM range(${rows}) t(i)`, theirs)
    const rowAt = (i) => columns.map((values, c) => [`c${c}`, values[Math.floor(i / run) % values.length].seen])
    const expected = Array.from({ length: rows }, (_, i) => Object.fromEntries(rowAt(i)))
    assert.deepEqual(await flow().from(input).toArray(), expected)

    const [output, rowGroupSize] = [path(`${count++}.parquet`), Math.ceil(rows / groups) || 1]
    await flow().from(input).to(output, { codec, rowGroupSize }).run()
    assert.deepEqual(await typesIn(output), await typesIn(input))
    assert.deepEqual(await textsIn(output), await textsIn(input))
    assert.deepEqual(await flow().from(output).toArray(), expected)
    const [[written]] = await sql(`SELECT num_row_groups FROM parquet_file_metadata(${literal(output)})`)
    assert.equal(Number(written), Math.ceil(rows / rowGroupSize))
  },
  80,
)

t.test('a long text that a dictionary repeats is read a few rows at a time', async (t) => {
  const query = "SELECT range AS n, repeat('é', 100000) AS s FROM range(1500)"
  const file = await writeWithDuckDb(path('long.parquet'), query, 'STRING_DICTIONARY_PAGE_SIZE_LIMIT 10000000')
  const { stdout } = await workspace(t).script(`import { flow } from 'millrace'
    ${importPeak}
    const rows = flow().from(${JSON.stringify(file)}).filter("LENGTH(UPPER(s)) = 100000").select(['n'])
    console.log((await rows.toArray()).length, peakMiB() < 350)`)
  t.equal(stdout, '1500 true\n')
})
