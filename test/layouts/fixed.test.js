import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { property, textOf } from '../data/property.js'
import { failureOf } from '../support/flows.js'
import { files } from './support.js'

const [id, name, fee] = [
  { type: 'int', length: 3 },
  { type: 'text', length: 5 },
  { type: 'decimal', length: 6 },
]
const format = 'fixed'
const space = files(t, {})

function read(content, options) {
  space.write('in.txt', content)
  return space.rows('in.txt', { format, columns: { id, name, fee }, ...options })
}

t.test('lengths are in characters', async (t) => {
  const { rows, faults } = await read('  1Zoë    1.50\r\n\r\n002😀 "x"     7  \r\x1a')
  t.strictSame(faults, [])
  t.strictSame(rows, [
    { id: 1, name: 'Zoë', fee: '1.50' },
    { id: 2, name: '😀 "x"', fee: '7' },
  ])
  const latin = Buffer.from('  1Zoë    1.50\n', 'latin1')
  t.strictSame((await read(latin)).faults, ['1 bad_encoding'])
  t.strictSame((await read(latin, { encoding: 'latin1' })).rows, [rows[0]])
})

t.test('a line that is cut or too long is a row error', async (t) => {
  const lines = '  1Ann  1234.5\n  2Bob  123\n  3Cy\n  4Dee  1234.56\n  5Eve  \n'
  const { rows, faults } = await read(lines)
  t.strictSame(faults, ['2 short_line', '3 short_line', '4 long_line'])
  t.strictSame(
    rows.map((row) => row.fee),
    ['1234.5', null],
  )
  t.strictSame((await read(lines, { shortLines: 'pad' })).faults, ['4 long_line'])
  t.strictSame(
    (await read('  1Al\n  2\n', { columns: { id, name } })).rows.map((row) => row.name),
    ['Al', ''],
  )
})

t.test('a line may end early only in a file that has lost its last spaces', async (t) => {
  const untyped = { columns: { name, code: { length: 4 } } }
  t.strictSame((await read('Ann  1234\nBob  12\n', untyped)).faults, ['2 short_line'])
  t.strictSame((await read('Ann  ABCD\nBob  AB\n', untyped)).faults, [])
  const whole = '  1Ann  \n'.repeat(30)
  t.strictSame((await read(`${whole}  2Bo\n`, { columns: { id, name } })).faults, ['31 short_line'])
})

t.test('lengths in bytes never shift a field', async (t) => {
  const columns = { name, code: { type: 'text', length: 4 } }
  const lines = 'Zoë 1234\nAnn  5678\n'
  t.match((await read(lines, { columns })).errors, [{ position: 1, message: /lengthsIn/ }])
  const { rows, faults } = await read(`${lines}Inesë123\n`, { columns, lengthsIn: 'bytes' })
  t.strictSame(rows.flatMap(Object.values), ['Zoë', '1234', 'Ann', '5678'])
  t.strictSame(faults, ['3 bad_encoding'])
})

t.test('a closing line of totals is no row', async (t) => {
  t.strictSame((await read(`${'  1Ann    1.50\n'.repeat(4)}          6.00\n`)).faults, ['5 totals_row'])
})

t.test('the first line is lost only to a header', async (t) => {
  const line = '  1Ann    1.50\n'
  t.equal((await read(`id NAME    fee\n${line}`)).rows.length, 1)
  t.strictSame((await read(`Nr Who     Due\n${line}`)).faults, ['1 not_a_number'])
  t.strictSame((await read(`Report\nNr Who     Due\n${line}bad\n`, { skip: 1, header: true })).faults, ['4 short_line'])
  t.strictSame((await read('')).rows, [])
})

t.test('positions count from 1, or from a field at 0', async (t) => {
  const at = (first, second) => ({
    columns: { b: { position: second, length: 2 }, a: { position: first, length: 2, trim: 'none' } },
  })
  for (const options of [at(1, 4), at(0, 3)])
    t.strictSame((await read('a |bb\n', options)).rows, [{ b: 'bb', a: 'a ' }])
  t.match((await failureOf(read('', at(2, 4)))).message, /from 0 or from 1/)
  t.match((await failureOf(read('', at(1, 2)))).message, /b starts inside a/)
  t.match((await failureOf(read('', { columns: { a: 'text' } }))).message, /a has no length/)
  t.match((await failureOf(read('', { columns: {} }))).message, /needs its fields/)
})

t.test('a value that does not fit is never cut', async (t) => {
  space.write('in.csv', 'id,name,fee\n1,Zoë,1.5\n2,Robert,1\n3,"a\nb",1\n1000,x,1\n,,\n4,"""q""",\n')
  const columns = { id, name, fee: { ...fee, mask: '0.00' } }
  const { text, errors } = await space.copy('in.csv', {}, 'out.txt', { format, columns, header: true })
  t.equal(text, ' idname    fee\n  1Zoë    1.50\n  4"q"        \n')
  t.match(
    errors.map(({ message }) => message),
    [/name: "Robert" is longer than its 5/, /one line/, /id: "1000"/],
  )
  t.match(
    (await failureOf(space.copy('in.csv', {}, 'out.txt', { format, columns: { id } }))).message,
    /holds name, fee/,
  )
})

const cell = textOf(['a', 'é', '😀', '"', ',', ' ', '\t', '!', '9'], 4)

property(
  t,
  'any chunk size reads what slicing by code points does, and writes it back',
  [
    fc.array(fc.tuple(cell, cell, cell), { maxLength: 30 }),
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.integer({ min: 16, max: 200 }),
  ],
  async (rows, lineEnd, chunkBytes) => {
    const padded = rows.map((cells) => cells.map((text) => text + ' '.repeat(4 - [...text].length)))
    const field = { type: 'text', length: 4, trim: 'none' }
    const options = { format, header: false, columns: { a: field, b: field, c: field } }
    const got = await read(padded.map((cells) => cells.join('')).join(lineEnd), { ...options, chunkBytes })
    assert.deepEqual([got.rows.map(Object.values), got.faults], [padded, []])
    const { text } = await space.copy('in.txt', options, 'out.txt', options, { chunkBytes })
    assert.equal(text, padded.map((cells) => `${cells.join('')}\n`).join(''))
  },
  40,
)
