import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import writeWorkbook from 'write-excel-file/node'
import { property, textOf } from '../../data/property.js'
import { workspace } from '../../support/workspace.js'
import { rowsXml, workbookOf, zipOf } from './workbook.js'

const space = workspace(t)
let count = 0
const saved = (bytes) => space.write(`${count++}.xlsx`, bytes)
const from = (sheets, options, book) => flow().from(saved(workbookOf(sheets, book)), options)
const rowsOf = (rows, options, book) => from({ Data: rows }, options, book).toArray()
const cellsOf = async (cells, book) =>
  (await rowsOf([['v'], ...cells.map((cell) => [cell])], {}, book)).map(({ v }) => v)

async function errorsOf(rows, options) {
  const errors = []
  const input = saved(workbookOf({ Data: rows }))
  const kept = await flow('f', { errors: (some) => errors.push(...some) })
    .from(input, options)
    .toArray()
  return { kept, errors: errors.map(({ position, message }) => `${position}: ${message}`) }
}

const moments = fc.date({ min: new Date('1900-03-01'), max: new Date('9999-12-31'), noInvalidDate: true })
const cells = fc.oneof(
  textOf(['a', ' ', '"', ',', '\n', '<', '&', 'é', '😀', '=']).map((text) => [text, text]),
  fc.integer().map((units) => [units / 100, String(units / 100)]),
  fc.boolean().map((truth) => [truth, String(truth)]),
  moments.map((date) => [date, date.toISOString().replace('.000', '')]),
  fc.constant([null, '']),
)

property(
  t,
  'what write-excel-file writes is read as the text of each cell',
  [fc.array(fc.tuple(cells, cells), { maxLength: 40 })],
  async (rows) => {
    const data = [['id', 'a', 'b'], ...rows.map(([[a], [b]], id) => [id, a, b])]
    const bytes = await writeWorkbook(data, { dateFormat: 'yyyy-mm-dd hh:mm:ss' }).toBuffer()
    const expected = rows.map(([[, a], [, b]], id) => ({ id: String(id), a, b }))
    assert.deepEqual(await flow().from(saved(bytes)).toArray(), expected)
  },
  25,
)

t.test('numbers have the digits that the sheet holds, whatever their format', async (t) => {
  const stored = ['0.10000000000000001', '0.30000000000000004', '1.5E-7', '1E+21', '12345678901234567', '-2.50']
  t.strictSame(
    await cellsOf(
      stored.map((text) => ['s="1"', `<v>${text}</v>`]),
      { formats: ['0.0" days";[Red]0%'] },
    ),
    ['0.1', '0.30000000000000004', '0.00000015', '1000000000000000000000', '12345678901234567', '-2.5'],
  )
})

t.test('dates and times', async (t) => {
  const formats = [14, 'yyyymmdd', 'd/m/yy h:mm AM/PM', 'hh:mm:ss.000', '[h]:mm', '[$-F800]dddd\\,\\ mmmm']
  const cases = [
    [1, 45366, '2024-03-15'],
    [2, 45366, '2024-03-15'],
    [6, 45366, '2024-03-15'],
    [1, 45366.5, '2024-03-15T12:00:00Z'],
    [3, 42488.479166666664, '2016-04-28T11:30:00Z'],
    [3, 42488.99999999999, '2016-04-29T00:00:00Z'],
    [4, 0.5000014236111111, '12:00:00.123'],
    [5, 1.5, '36:00:00'],
    [1, 1, '1900-01-01'],
    [1, 59, '1900-02-28'],
    [1, 60, '1900-02-29'],
    [1, 61, '1900-03-01'],
    [1, 20240315, '20240315'],
  ]
  const cell = ([style, serial]) => [`s="${style}"`, `<v>${serial}</v>`]
  t.strictSame(
    await cellsOf(cases.map(cell), { formats }),
    cases.map(([, , text]) => text),
  )
  for (const properties of ['date1904="1"', 'date1904="true"']) {
    t.strictSame(await cellsOf([cell([1, 0]), cell([1, 43904])], { formats, properties }), ['1904-01-01', '2024-03-15'])
  }
})

t.test('formulas give their saved values, and errors are neither numbers nor nulls', async (t) => {
  const failed = ['t="e"', '<f>1/0</f><v>#DIV/0!</v>']
  t.strictSame(await cellsOf([['s="0"', '<f>1+1</f><v>2</v>'], ['t="str"', '<f>A2&amp;"x"</f><v>2x</v>'], failed]), [
    '2',
    '2x',
    '#DIV/0!',
  ])
  await t.rejects(rowsOf([['v'], [1], [failed]], { columns: { v: 'int' } }), /:3: .*"#DIV\/0!" is not/)
  t.strictSame(await rowsOf([['v'], [failed]], { nullValues: ['#DIV/0!'] }), [{ v: null }])
  t.match(await errorsOf([['v'], [['s="0"', '<f>1+1</f><v></v>']], [5]]), {
    kept: [{ v: '5' }],
    errors: [/^2: cell A2 has a formula that was never calculated/],
  })
})

t.test('every spelling of a sheet gives the same text', async (t) => {
  const strings =
    '<si><t>v</t></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></si><si><t>_x005F_x0041__x000D_</t></si>'
  const xml = `<row><c t="s"><v>0</v></c></row>
    <!-- <row r="7"/></row><row r="8"><c r="A8"><v>8</v></c></row> -->
    <x:row r='3'> <x:c t='s' r='A3'><x:v>1</x:v></x:c> </x:row>
    <row><c t="s"><v>2</v></c></row>
    <row><c t="inlineStr"><is><t>&#128512;&amp;lt;<![CDATA[<&>]]></t></is></c></row>`
  t.strictSame(
    (await from({ Data: xml }, {}, { strings }).toArray()).map(({ v }) => v),
    ['東京', '_x0041_\r', '😀&lt;<&>'],
  )
})

const digits = textOf(['0', '1', '9', '25', '.', '-', 'E2', '0000000'], 5)
const xmlText = textOf(['a', ' ', ',', '"', '&amp;', '&#10;', '\r\n', '_x0041_', 'é', '1', '>', 'long'.repeat(40)], 3)
const formula = fc.constantFrom('', '', '<f>A1&gt;"x"</f>', '<f t="shared" ref="A>/" si="0"/>', "<f t='a>'/>")
const storedCell = fc.oneof(
  fc
    .tuple(fc.constantFrom('s="0"', 's="1"', 's="2" t="n"', 't="n" s="1"', 't="b"', 't="s"', 't="d"'), formula, digits)
    .map(([attributes, f, v]) => [attributes, `${f}<v>${v}</v>`]),
  fc.tuple(formula, xmlText).map(([f, v]) => ['t="str"', `${f}<v>${v}</v>`]),
  xmlText,
  fc.constant(null),
)

property(
  t,
  'rows that the parser is spared read as they do through it',
  [
    fc.array(fc.array(storedCell, { maxLength: 4 }), { maxLength: 12 }),
    fc.constantFrom({}, { decimal: ',' }, { nullValues: ['1', 'a'] }, { range: 'B1:C' }),
  ],
  async (rows, options) => {
    const xml = rowsXml([['a', 'b', 'c'], ...rows])
    const book = { formats: [14, 22], strings: '<si><t>x,y</t></si><si><t xml:space="preserve"> &lt;</t></si>' }
    const readingOf = async (sheet) => {
      const errors = []
      const kept = await flow('f', { errors: (some) => errors.push(...some.map(({ source: _, ...rest }) => rest)) })
        .from(saved(workbookOf({ Data: sheet }, book)), { id: 'in', skip: 0, ...options })
        .toArray()
      return { kept, errors }
    }
    assert.deepEqual(await readingOf(xml), await readingOf(xml.replaceAll('<row r', '<row  r')))
  },
  60,
)

t.test('headers are found and named as in CSV, and _line is the row of the sheet', async (t) => {
  const rows = [
    null,
    [null, 'Phone list'],
    null,
    [null, ' tel ', 'tel', null, 'n'],
    [null, 'a', 'b', 'c', 1],
    null,
    [null, ' '],
    [null, 'd', null, null, 2],
  ]
  t.strictSame(await from({ Data: rows }).derive({ line: '_line' }).toArray(), [
    { tel: 'a', tel_2: 'b', column3: 'c', n: '1', line: 5 },
    { tel: 'd', tel_2: '', column3: '', n: '2', line: 8 },
  ])
  await t.rejects(
    rowsOf([['Staff', 'of', null, null, null], ['x'], ['a', 'b', 'c', 'd', 'e'], [1, 2, 3, 4, 5], [1, 2, 3, 4, 5]]),
    /may be a title.*Set range/s,
  )
  await t.rejects(rowsOf([[1, 2]]), /may not be a header.*--no-header/s)
  t.strictSame(await rowsOf([[1, 2]], { header: false }), [{ column1: '1', column2: '2' }])
  t.strictSame(
    await rowsOf(
      [
        [2023, 2024],
        [1, 2],
      ],
      { skip: 0 },
    ),
    [{ 2023: '1', 2024: '2' }],
  )
  t.strictSame(
    await rowsOf(
      [
        ['a', 'b'],
        [1, 2],
      ],
      { columns: { n: { position: 2, type: 'int' } } },
    ),
    [{ a: '1', n: 2 }],
  )
})

t.test('a cell outside the table is an error, unless a range leaves it out', async (t) => {
  const rows = [['a', 'b'], ...Array.from({ length: 40 }, (_, i) => [i, i]), [1, 2, null, 'note']]
  t.match((await errorsOf(rows)).errors, [/^42: cell D42, "note", is outside the table/])
  t.equal((await rowsOf(rows, { range: 'A:B' })).length, 41)
  t.strictSame(await rowsOf(rows, { range: '$b$1:b3' }), [{ b: '0' }, { b: '1' }])
  t.strictSame(await rowsOf(rows, { range: 'D42', header: false }), [{ column1: 'note' }])
  for (const range of ['B2:A1', 'A', 'A0:B2', 'Data!A1:B2', 'A1:']) await t.rejects(rowsOf(rows, { range }), /A5:F15/)
})

t.test('a number is never read as thousands because text beside it has a decimal comma', async (t) => {
  const rows = [['v'], [1.234], ['1,5']]
  await t.rejects(rowsOf(rows, { columns: { v: 'decimal' } }), /the number 1.234 and the text "1,5".*decimal/s)
  t.strictSame(await rowsOf(rows, { columns: { v: 'decimal' }, decimal: ',' }), [{ v: '1.234' }, { v: '1.5' }])
  t.strictSame(await rowsOf(rows.slice(0, 2), { columns: { v: { type: 'decimal', decimal: ',' } } }), [{ v: '1.234' }])
  const masked = { decimal: ',', columns: { v: { type: 'decimal', mask: '#,##0.000' } } }
  t.strictSame(await rowsOf([['v'], [1.234], [1234], ['1.234,500']], masked), [
    { v: '1.234' },
    { v: '1234' },
    { v: '1234.500' },
  ])
  const both = [0, 1].map((i) => space.write(`glob/${i}.xlsx`, workbookOf({ Data: rows.slice(0, 2) })))
  const columns = { v: { type: 'decimal', decimal: ',' } }
  t.strictSame(
    await flow().from(space.path('glob/*.xlsx'), { columns }).toArray(),
    both.map(() => ({ v: '1.234' })),
  )
})

t.test('a closing row of totals is not taken for data', async (t) => {
  const rows = [
    ['k', 'n'],
    ['a', 1],
    ['b', 2],
    ['Total', 3],
  ]
  t.match(await errorsOf(rows), { kept: { length: 2 }, errors: [/^4: this looks like a row of totals/] })
  t.equal((await rowsOf(rows, { totals: 'skip' })).length, 2)
  t.equal((await rowsOf(rows, { totals: 'keep' })).length, 3)
  await t.rejects(rowsOf([...rows, ['c', 4]]), /xlsx:4: .* seems to have subtotals/)
  t.equal((await rowsOf([...rows.slice(0, 3), ['Total', 9], ['c', 4]])).length, 4)
})

t.test('nor is one with a longer label or none, wherever the table starts', async (t) => {
  const data = [['k', 'at', 'n'], ...[1, 2, 4, 8].map((n) => [`k${n}`, 'x', n])]
  const shifted = (...closing) => [...data, ...closing].map((cells) => [null, ...cells])
  for (const label of ['Total fruit', null]) {
    t.match(await errorsOf(shifted([label, null, 15])), { kept: { length: 4 }, errors: [/^6: .* row of totals/] })
    t.equal((await rowsOf(shifted([label, null, 15], ['Source: the shop']), { totals: 'skip' })).length, 4)
    t.equal((await rowsOf(shifted([label, null, 3]))).length, 5)
  }
})

t.test('a row whose formula adds up the cells above is one of totals, wherever it stands', async (t) => {
  const sum = (formula, value, space = '') => ['t="n"', `${space}<f>${formula}</f><v>${value}</v>`]
  const others = Array.from({ length: 40 }, (_, n) => ['c', n + 1])
  const sheet = (...subtotal) => [['k', 'n'], ['a', 1], ['b', 2], ['North', sum(...subtotal)], ...others]
  for (const formula of ['SUM(B2:B3)', 'SUBTOTAL(9,$B$2:$B$3)', 'SUBTOTAL(109,Sales[n])']) {
    for (const space of ['', ' ']) {
      t.match(await errorsOf(sheet(formula, 3, space)), { kept: { length: 42 }, errors: [/^4: .* row of totals/] })
    }
  }
  t.equal((await rowsOf(sheet('SUM(B2:B3)', 3), { totals: 'skip' })).length, 42)
  t.equal((await rowsOf(sheet('SUM(B2:B3)', 3), { totals: 'keep' })).length, 43)
  for (const formula of ['SUM(C$2:C3)', 'SUM(C4:F4)', 'SUM(B2:B3)+1', 'SUM(Other!B2:B3)']) {
    t.equal((await rowsOf(sheet(formula, 3))).length, 43, formula)
  }
})

t.test('a first row that looks like the others is not taken for a header', async (t) => {
  const rows = [
    ['Ada', 36],
    ['Bo', 41],
  ]
  await t.rejects(rowsOf(rows), /xlsx:1: .* may not be a header/)
  t.equal((await rowsOf(rows, { header: false })).length, 2)
})

t.test('a sheet is chosen by name or number, and never by chance', async (t) => {
  const sheets = { Empty: [], North: [['v'], [1]], 'Y 2024': [['v'], [2]] }
  await t.rejects(from(sheets).toArray(), /2 sheets with cells: North, Y 2024.*Set sheet/s)
  for (const sheet of ['y 2024', 3, '3']) t.strictSame(await from(sheets, { sheet }).toArray(), [{ v: '2' }])
  await t.rejects(from(sheets, { sheet: 'Nort' }).toArray(), /no sheet Nort.*Did you mean North/s)
  await t.rejects(from(sheets, { sheet: 4 }).toArray(), /no sheet 4/)
  t.strictSame(await from(sheets, { sheet: 'empty' }).toArray(), [])
  const report = await from(sheets, {}, { hidden: ['North'] })
    .to('discard')
    .run()
  t.match(JSON.stringify(report), /Y 2024 was read, and these hidden ones were not: North/)
})

t.test('a pipe and a gzip file are read too', async (t) => {
  const bytes = workbookOf({ Data: [['v'], [1]] })
  t.strictSame(
    await flow()
      .from(Readable.from([bytes]), { format: 'xlsx' })
      .toArray(),
    [{ v: '1' }],
  )
  t.strictSame(
    await flow()
      .from(space.write('a.XLSX.gz', gzipSync(bytes)))
      .toArray(),
    [{ v: '1' }],
  )
  const { stdout } = await space.millrace([
    'convert',
    saved(bytes),
    '-',
    '--output-format',
    'csv',
    '--sheet',
    'data',
    '--range',
    'A1:A2',
  ])
  t.equal(stdout, 'v\n1\n')
})

t.test('what is no workbook, or a damaged or huge one, is refused', async (t) => {
  const refuses = (bytes, message) => t.rejects(flow().from(saved(bytes)).toArray(), message)
  await refuses(Buffer.from('d0cf11e0a1b11ae10000', 'hex'), /\(\.xls\), or a workbook that a password protects/)
  await refuses('a,b\n1,2\n', /not an .xlsx workbook.*format/s)
  await refuses('', /it is empty/)
  await refuses(zipOf({ 'content.xml': '<a/>' }), /\.ods or \.xlsb/)
  await refuses(workbookOf({ Data: '<row r="2"></row><row r="1"></row>' }), /row 1 follows row 2/)
  await refuses(workbookOf({ Data: '<row r="1">' }), /not valid XML/)

  const whole = workbookOf({ Data: [['v'], [1]] })
  await refuses(whole.subarray(0, -30), /damaged: it ends too soon/)
  const withSheetField = (bytes, offset, value) => {
    const copy = Buffer.from(bytes)
    copy.writeUInt32LE(value, copy.lastIndexOf('PK\x01\x02') + offset)
    return copy
  }
  await refuses(withSheetField(whole, 16, 1), /does not match its checksum/)
  const bomb = workbookOf({ Data: ' '.repeat(17 << 20) })
  await refuses(bomb, /too large: xl\/0.xml unpacks from \d+ bytes to 1782\d+/)
  await refuses(withSheetField(bomb, 24, 1000), /unpacks to more than the 1000 bytes that it states/)
})
