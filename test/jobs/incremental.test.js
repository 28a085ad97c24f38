import fc from 'fast-check'
import { flow, job } from 'millrace'
import t from 'tap'
import { onBothDatabases } from '../support/databases.js'
import { jobSpace } from './support.js'

const settings = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 3) }

t.setTimeout(300_000)

onBothDatabases(t, async (t, fresh) => {
  /** A table `t`, and a function that runs an incremental load of it and gives the ids that came. */
  async function loader(column, source = {}) {
    const database = await fresh()
    await database.sql(`CREATE TABLE t (id integer, at ${column}, note text)`)
    let ids
    const collect = (rows) => void ids.push(...rows.map(({ id }) => id))
    async function load({ params, sink = collect, ...changed } = {}) {
      ids = []
      const options = { ...(source.query ? {} : { table: 't' }), incremental: 'at', ...source, ...changed }
      const steps = [{ id: 'load', flow: flow().from(database.location, options).to(sink) }]
      await job({ name: database.location, state: database.location, steps }).run({ params })
      return ids.sort((a, b) => a - b)
    }
    const add = (...rows) => database.sql(`INSERT INTO t (id, at) VALUES ${rows.map((row) => `(${row})`)}`)
    return { ...database, load, add }
  }
  const isPostgres = (await fresh()).dialect === 'postgres'

  t.test('every row comes once, with ties, equal rows, late rows and failed runs', async () => {
    const row = fc.record({ id: fc.nat(2), ahead: fc.integer({ min: -3, max: 3 }) })
    const night = fc.record({ rows: fc.array(row, { maxLength: 5 }), fails: fc.boolean() })
    const property = fc.asyncProperty(
      fc.nat(3),
      fc.array(night, { minLength: 5, maxLength: 7 }),
      async (overlap, nights) => {
        const { add, load } = await loader('integer', { incremental: { column: 'at', overlap } })
        let top = 0
        const waiting = []
        for (const { rows, fails } of [...nights, { rows: [] }]) {
          for (const { id, ahead } of rows) {
            const at = top + Math.max(ahead, -overlap)
            top = Math.max(top, at)
            await add([id, at])
            waiting.push(id)
          }
          if (fails && waiting.length > 0) await t.rejects(load({ sink: () => Promise.reject(new Error('no')) }))
          else if (String(await load()) !== String(waiting.splice(0).sort())) return false
        }
      },
    )
    await fc.assert(property, settings)
  })

  const neighbours = {
    bigint: ['9007199254740992', '9007199254740993', '9007199254740994'],
    'double precision': ['0.3', '0.30000000000000004', '0.3000000000000001'],
    timestamp: [1, 2, 3].map((micro) => `'2024-03-31 02:30:00.00000${micro}'`),
    date: ["'2024-02-28'", "'2024-02-29'", "'2024-03-01'"],
    text: ["'k''a'", "'k''b'", "'k''c'"],
    ...(isPostgres && {
      timestamptz: ["'2024-10-27 02:59:59.999999+02'", "'2024-10-27 02:00:00+01'", "'2024-10-27 01:00:00.000001Z'"],
      numeric: [1, 2, 3].map((digit) => `1.0000000000000000000000000${digit}`),
      real: ['0.1', '0.10000001', '0.10000002'],
    }),
  }
  for (const [type, [low, middle, high]] of Object.entries(neighbours)) {
    t.test(`a mark keeps every digit of a ${type}`, async (t) => {
      const { add, load } = await loader(type)
      await add([1, low], [2, middle])
      t.strictSame(await load(), [1, 2])
      await add([3, middle], [4, high])
      t.strictSame([await load(), await load()], [[3, 4], []])
    })
  }

  t.test('an overlap in time finds a row that was committed late', async (t) => {
    const { add, load } = await loader('timestamp', { incremental: { column: 'at', overlap: '10m' } })
    await add([1, "'2024-01-01 00:01:00'"], [2, "'2024-01-01 00:05:00.5'"])
    await load()
    await add([3, "'2023-12-31 23:55:01'"], [4, "'2023-12-31 23:54:00'"])
    t.strictSame([await load(), await load()], [[3], []])
  })

  t.test('a row that changes within the window comes again, unless key says that it is the same', async (t) => {
    for (const [key, again] of [
      [undefined, [1]],
      ['id', []],
    ]) {
      const { add, load, sql } = await loader('integer', { incremental: { column: 'at', key } })
      await add([1, 1])
      await load()
      await sql("UPDATE t SET note = 'changed'; ALTER TABLE t ADD COLUMN more text")
      t.strictSame([await load(), await load()], [again, []])
    }
  })

  t.test('a null is an error, and moves no mark', async (t) => {
    const { add, load, sql } = await loader('integer')
    await add([1, 1])
    await load()
    await add([2, 2], [3, 'NULL'])
    await t.rejects(load(), /at is null in some row/)
    await sql('UPDATE t SET at = 2 WHERE id = 3')
    t.strictSame(await load(), [2, 3])
  })

  t.test('text that does not sort as it grows is refused', async (t) => {
    const { add, load } = await loader('text')
    await add([1, "'9'"], [2, "'10'"])
    await t.rejects(load(), /does not sort as it grows/)
  })

  t.test("each value of a query's parameters has its own mark", async (t) => {
    const { add, load } = await loader('integer', { query: 'SELECT * FROM t WHERE id % 2 = :odd' })
    await add([1, 1], [2, 2], [3, 3])
    const loadOf = (odd) => load({ params: { odd } })
    t.strictSame([await loadOf(1), await loadOf(0), await loadOf(1)], [[1, 3], [2], []])
  })

  t.test('files are added to, and what needs every row or stops early is refused', async (t) => {
    const { add, location } = await loader('integer')
    const from = { from: location, table: 't', incremental: 'at' }
    const space = jobSpace(t, { flow: [from, { limit: 1 }, { to: 'out.csv' }] })
    await add([1, 1], [2, 2])
    await t.rejects(space.run(), /must be read to its end/)
    space.save({ flow: [from, { scd: 'sqlite:dw.db', table: 'dim', type: 2, key: 'id', onMissing: 'close' }] })
    await t.rejects(space.run(), /needs a load that has every key/)
    space.save({ flow: [from, { to: 'sqlite:dw.db', table: 'copy', mode: 'replace' }] })
    await t.rejects(space.run(), /cannot replace a table/)
    space.save({ flow: [from, { to: 'a.csv' }, { ...from }, { to: 'b.csv' }] })
    await t.rejects(space.run(), /would share one mark/)
    space.save({ flow: [from, { select: 'id' }, { to: 'out.csv' }] })
    await space.run()
    await add([3, 2])
    await space.check()
    await space.run()
    await space.run()
    t.strictSame(space.lines('out.csv'), ['id', '1', '2', '3'])
  })

  t.test("the mark of a script's input moves only when the script succeeds", async (t) => {
    const { add, location } = await loader('integer')
    const input = { from: location, query: 'SELECT at FROM t', incremental: 'at' }
    const files = { 'show.sh': 'test -e mended && cat input_data.tsv >> log.txt' }
    const space = jobSpace(t, { steps: [{ script: 'show.sh', interpreter: ['sh'], input }] }, files)
    await add([1, 1])
    await t.rejects(space.run())
    space.write('mended', '')
    await space.run()
    await space.run()
    t.strictSame(space.lines(), ['at', '1', 'at'])
  })
})
