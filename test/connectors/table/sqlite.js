import assert from 'node:assert/strict'
import { readdirSync, symlinkSync } from 'node:fs'
import fc from 'fast-check'
import Libsql from 'libsql'
import { flow } from 'millrace'
import { property } from '../../data/property.js'
import { failureOf, numbered } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'
import { open } from './contract.js'
import { dump, load } from './helpers.js'

export function sqliteCases(t, fresh) {
  t.test('reads text with a NUL, and fails text that is not UTF-8', async (t) => {
    const db = await fresh()
    await db.sql(`CREATE TABLE t (s text, "any"); INSERT INTO t VALUES
      ('a' || char(0) || 'b', 1.5), (CAST(x'e9' AS text), 1), (char(1) || '41', x'00')`)
    const errors = []
    const rows = await flow({ errors: (some) => void errors.push(...some) })
      .from(db.location, { table: 't' })
      .toArray()
    t.strictSame(rows, [
      { s: 'a\0b', any: 1.5 },
      { s: '\u000141', any: Buffer.of(0) },
    ])
    t.match(errors, [{ position: 2, message: /column s: the text is not UTF-8/ }])
  })

  t.test('a blob among text is a row error', async (t) => {
    const db = await fresh()
    await db.sql("CREATE TABLE t (s text); INSERT INTO t VALUES (x'4142')")
    t.match(await failureOf(dump(db, 't')), { message: /column s: the value is a blob/ })
  })

  const declared = fc.constantFrom('INTEGER', 'TEXT', 'REAL', 'DECIMAL', 'BOOLEAN', 'DATE', 'DATETIME', 'JSON', '')
  const stored = fc.oneof(
    fc.constantFrom(null, 0n, 1n, 2n ** 53n + 1n, 1 + 2 ** -52, Infinity, Buffer.of(0), Buffer.of(0xff)),
    fc.constantFrom('', 'null', '[1]', 'a\0"\\é😀', '2024-01-02', '01-02-2024', '2024-01-02 03:04:05.000006'),
    fc.double({ noNaN: true }),
  )
  async function fetchedAsRead(type, values) {
    const db = await fresh()
    const handle = new Libsql(db.path)
    handle.exec(`PRAGMA synchronous = off; CREATE TABLE t (id INTEGER, v ${type})`)
    for (const value of values) handle.prepare('INSERT INTO t VALUES (1, ?)').run([value])
    handle.close()
    const looked = (cache) =>
      flow()
        .from([{ id: 1 }])
        .lookup(db.location, { table: 't', match: 'id', cache, onDuplicate: 'all' })
        .toArray()
        .catch(() => 'refused')
    assert.deepEqual(await looked('none'), await looked('full'))
  }
  property(
    t,
    'values are fetched by key as they are read',
    [declared, fc.array(stored, { maxLength: 2 })],
    fetchedAsRead,
    60,
  )

  t.test('lets SQLite change no value', async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE t (code STRING, f REAL, "any")')
    t.match(await load(db, 'code,f,any\n007,1,1\na,NaN,1\n7,1,007\n'), [/"007" would be made a number/, /has no NaN/])
    await load(db, [{ any: 1 }, { any: true }, { any: 1.5 }])
    t.equal(await dump(db, 'SELECT quote("any") AS q FROM t'), "q\n'007'\n1\n1\n1.5\n")
  })

  t.test('a new table keeps JSON numbers that are too long for a float, and compares others as numbers', async (t) => {
    const db = await fresh()
    const text = '{"long":12345678901234567890.123456789,"short":10.5}\n{"long":0.10,"short":0.30000000000000004}\n'
    t.strictSame(await load(db, text, {}, { source: { format: 'jsonl' } }), [])
    t.equal(await dump(db, 't', { format: 'jsonl' }), text)
    t.equal(await dump(db, 'SELECT typeof(short) AS kind FROM t'), 'kind\nreal\nreal\n')
  })

  t.test('says how to load a decimal that a column would round', async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE t (n DECIMAL)')
    t.match(await load(db, 'n\n1234567890.1234567890123\n'), [/rounded to fit DECIMAL; .*ROUND it.*DECIMAL TEXT/])
  })

  t.test('a constraint that ends the transaction fails the run', async (t) => {
    const db = await fresh()
    await db.sql('CREATE TABLE t (n int UNIQUE ON CONFLICT ROLLBACK)')
    t.match(await failureOf(load(db, 'n\n1\n1\n2\n')), { message: /UNIQUE/ })
    t.equal(await dump(db, 't'), 'n\n')
  })

  t.test('names a file that is missing, locked or no database', async (t) => {
    const space = workspace(t, { 'text.db': 'not a database, but long enough to be taken for the start of one' })
    const at = (name) => ({ location: `sqlite:${space.path(name)}` })
    t.match(await failureOf(dump(at('none.db'), 't')), { message: /none.db does not exist/ })
    t.match(await failureOf(load(at('text.db'), 'n\n1\n')), { message: /text.db: file is not a database/ })
    t.strictSame(space.list(), ['text.db'])
    await (await open(t, at('held.db'))).begin()
    t.match(await failureOf(load(at('held.db'), 'n\n1\n', { retryFor: 0 })), { message: /has sqlite:.*held.db locked/ })
  })

  t.test('two names of one file share a transaction, and leave the file alone in its folder', async (t) => {
    const space = workspace(t)
    symlinkSync(space.folder, space.path('link'))
    const rows = flow().from(numbered(2))
    rows.to(`sqlite:${space.path('new/a b?#%41.db')}`, { table: 'a', retryFor: 0 })
    await rows.to(`sqlite:${space.path('link/new/a b?#%41.db')}`, { table: 'b', retryFor: 0 }).run()
    t.strictSame(readdirSync(space.path('new')), ['a b?#%41.db'])
  })
}
