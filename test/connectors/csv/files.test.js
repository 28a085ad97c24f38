import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import { flow } from 'millrace'
import t from 'tap'
import { workspace } from '../../support/workspace.js'
import { readCsv } from './support.js'

const clean = 'id,city,n\n1,Köln,5\n2,Bonn,7\n'
const body = clean.slice(clean.indexOf('\n') + 1)
const cleanRows = [
  ['1', 'Köln', '5'],
  ['2', 'Bonn', '7'],
]

t.test('files as people save them', async (t) => {
  const forms = {
    semicolons: [clean.replaceAll(',', ';')],
    'a sep line': [`sep=:\r\n${clean.replaceAll(',', ':')}`],
    padding: [clean.replaceAll(',', ', ')],
    'trailing delimiters below the header': [`id,city,n\n${body.replaceAll('\n', ',\n')}`],
    'a title': [`Sales,,\n${clean}`],
    'export details': [`Sales\nExported,2024-03-15\n\n${clean}`],
    skip: [`a,b,c\n"\n${clean}`, { skip: 2 }],
    comments: [`# it's "x\n${clean}#,,\n`, { comment: '#' }],
    'no header': [body, { header: false, columns: { id: 'text', city: 'text', n: 'text' } }],
    'UTF-16': [Buffer.from(`\ufeff${clean}`, 'utf16le')],
    'UTF-16BE': [Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    'Windows-1252': [Buffer.from(clean, 'latin1'), { encoding: 'windows-1252' }],
    'gzip members': [Buffer.concat([gzipSync(clean.slice(0, 14)), gzipSync(clean.slice(14))])],
  }
  for (const [name, [input, options]] of Object.entries(forms)) {
    const { names, rows, errors } = await readCsv(input, options)
    t.strictSame({ names, rows, errors }, { names: ['id', 'city', 'n'], rows: cleanRows, errors: [] }, name)
  }
})

t.test('a header is never taken for a title', async (t) => {
  const headers = {
    ',value\napple,n/a\npear,3\n': ['column1', 'value'],
    ',a,b\n\nx,y,z\n\np,q,r\n': ['column1', 'a', 'b'],
    'id,name,\n\nx,y,z\np,q,r\n': ['id', 'name', 'column3'],
    'city,2023,2024\nKöln,5,6\n': ['2023', '2024', 'city'],
    'city,2024-03-15\nKöln,5\n': ['city', '2024-03-15'],
    ',0,1\n0,5,6\n': ['0', '1', 'column1'],
    'remark\nfine\nlate;damaged\n': ['remark'],
  }
  for (const [text, names] of Object.entries(headers)) t.strictSame((await readCsv(text)).names, names, text)
})

t.test('declared columns, null markers, globs and empty files', async (t) => {
  const options = { nullValues: ['NA'], columns: { n: 'int' } }
  t.strictSame((await readCsv('n,s\nNA,"NA"\n1,NA\n', options)).rows, [
    [null, 'NA'],
    [1, null],
  ])
  t.strictSame((await readCsv("n,s\nNA,'NA'\n", { ...options, quote: "'" })).rows, [[null, 'NA']])
  const { path } = workspace(t, { 'a.csv': 'id,x\n1,a\n', 'b.csv': 'y;ID\nb;2\n', 'c.csv': '', 'd.csv': 'id,x' })
  t.match((await readCsv({ path: path('*.csv') }, { where: "id = 2 AND y = 'b'" })).rows, { length: 1 })
  for (const name of ['c.csv', 'd.csv']) t.strictSame((await readCsv({ path: path(name) })).rows, [])
  t.match((await readCsv(`${clean}3,Bad, Ems,\n`)).errors, [{ code: 'wrong_field_count', position: 4 }])
})

t.test('refusals name the fix', async (t) => {
  const refusals = [
    ['Sales,\ncity,n\nKöln,5\n', {}, /may be a title.*skip/s],
    [`Place,,Sales,\nid,city,n,m\n1,Köln,5,6\n`, {}, /may be a title.*skip/s],
    [`City,Sales,,Costs,\n,2023,2024,2023,2024\nKöln,5,6,7,8\n`, {}, /may be a title.*skip/s],
    [body, {}, /may not be a header.*--no-header/s],
    ['Köln,2024-03-15\nBonn,2024-03-16\n', {}, /may not be a header/],
    ['a;b,c\n1;2,3\n', {}, /Set delimiter/],
    ['n,m\n"1,234",1\n', { where: 'n > 1' }, /reads two ways.*decimal/s],
    ['d\n1/2/2024\n', { where: "d > '2024-01-15'" }, /reads two ways.*dateOrder/s],
    [Buffer.from(clean, 'utf16le'), {}, /utf-16le/],
    [Buffer.from('ÿd\n1\n', 'latin1'), {}, /not UTF-8/],
    [Buffer.from('id\n\x81 \n', 'latin1'), { encoding: 'shift_jis' }, /not shift_jis/],
    [gzipSync(clean).subarray(0, -9), {}, /gzip data ends too soon/],
    [body, { header: false, columns: { id: 'int' } }, /3 fields, and columns names 1/],
    [clean, { delimiter: '"' }, /same mark/],
  ]
  for (const [input, options, message] of refusals) await t.rejects(readCsv(input, options), message)
})

t.test('endless records are refused', async (t) => {
  for (const [start, piece, options, message] of [
    [`${clean}"`, 'x,\n', {}, /:4: a record is longer/],
    [clean, ',', {}, /:4: a record is longer/],
    [`${clean}'`, "some ''text'' in quotes\n", { quote: "'" }, /:4: a record is longer/],
    ['"', 'x\n', { maxRecordBytes: 64 << 20 }, /no header ends/],
  ]) {
    function* endless() {
      for (yield start; ; ) yield piece.repeat(1 << 16)
    }
    const source = flow('endless').from(Readable.from(endless()), {
      format: 'csv',
      maxRecordBytes: 2 << 20,
      ...options,
    })
    await t.rejects(source.to('discard').run({ threads: 1 }), message)
  }
})

t.test('numbers and dates are not compared as text after a blank or odd sample', async (t) => {
  const late = (filler, row) => `id,a,b\n${`0,${filler},${filler}\n`.repeat(10_001)}${row}\n`
  const cases = [
    [late('', '1,10,9'), 'a > b', 'ambiguous_comparison'],
    [late('NA', '1,10,9'), "a > '9'", 'ambiguous_comparison'],
    [late('', '1,1.50,1.5'), 'a = b', 'ambiguous_comparison'],
    [late('', '1,15/03/2024,'), "a > '2024-01-31'", 'passes'],
    [late('', '1,15/03/2024,'), "a = '2024-03-15'", 'passes'],
    [late('', '1,15/03/2024,'), "a IN ('2024-03-15', 'never')", 'passes'],
    ['id,a,b\n0,NA,NA\n0,NA,NA\n1,10,9\n', 'a > b', 'passes'],
    ['id,a\n1,20240115\n', "a < '2024-02-01'", 'passes'],
    ['id,a,b\n1,£10,£9\n', 'a > b', 'not_a_number'],
    ['id;a\n1;1.234\n0;2,5\n', 'a = 1234', 'passes'],
    ['id,a,b\n1,1/2/2024,13/2/2024\n', "a = '2024-02-01'", 'passes'],
  ]
  for (const [text, condition, expected] of cases) {
    const { rows, errors } = await readCsv(text, { where: `id = 1 AND ${condition}` })
    t.equal(rows.length === 1 ? 'passes' : errors[0]?.code, expected, condition)
  }
})
