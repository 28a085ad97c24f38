import t from 'tap'
import writeWorkbook from 'write-excel-file/node'
import { csvOf, failureOf } from '../support/flows.js'
import { files, yamlOf } from './support.js'

const members = '1|  Ann |04/03/1990|1.234,50|Y\n2|n/a|05/06/1985||N\n'
const expected = [
  { id: 1, name: 'Ann', born: '1990-03-04', fee: '1234.50', active: true },
  { id: 2, name: null, born: '1985-06-05', fee: '0.50', active: false },
]

const inYaml = yamlOf(
  'version: 1',
  'input: { delimiter: "|", header: false }',
  'output: { delimiter: ";", encoding: UTF-8 }',
  'fields:',
  '  - { name: id, type: Integer, mask: 000 }',
  '  - { name: name, type: string, trim: both, nullValues: [n/a] }',
  '  - { name: born, type: Date, mask: dd/MM/yyyy }',
  "  - { name: fee, type: BigNumber, mask: '#,##0.00', decimal: ',', group: ., default: '0,50' }",
  '  - { name: active, type: Boolean }',
  'added:',
  '  - { name: batch, type: String, default: B7 }',
)
const heading = [
  'Field name',
  'Type',
  'Format',
  'Length',
  'Decimal',
  'Grouping',
  'Trim type',
  'Null if',
  'Default',
  'Notes',
]
const fieldRows = [
  ['id', 'Integer', '000', '-1'],
  ['name', 'String', '', '', '.', ',', 'Both', 'n/a', '', 'Given name'],
  ['born', 'Date', 'dd/MM/yyyy'],
  ['fee', 'BigNumber', '#,##0.00', '', ',', '.', '', '', '0,50'],
  ['active', 'Boolean'],
]
const addedRows = [
  ['name', 'type', 'default'],
  ['batch', 'String', 'B7'],
]
const optionRows = [
  ['Option', 'Input', 'Output'],
  ['separator', '|', ';'],
  ['header', 'N', 'Y'],
]
const sideRows = [
  ['', 'Separator', 'Header'],
  ['input', '|', 'false'],
  ['output', ';'],
]

const inCsv = (rows) =>
  rows.map((cells) => `${cells.map((cell) => (cell === ';' ? '";"' : cell)).join(';')}\r\n`).join('')

const saveWorkbook = (path, sheets) =>
  writeWorkbook(
    Object.entries(sheets).map(([sheet, rows]) => ({
      sheet,
      data: rows.map((cells) => cells.map((cell) => cell || null)),
    })),
  ).toFile(path)

t.test('one layout, in every form, reads and writes the same', async (t) => {
  const csv = inCsv([['Members'], [], heading, ...fieldRows, [], ...addedRows, [], ...optionRows])
  const space = files(t, {
    'in.txt': members,
    'a.yaml': inYaml,
    'a.csv': csv,
    'A.TXT': Buffer.from(`\ufeff${csv}`, 'utf16le'),
  })
  await saveWorkbook(space.path('a.xlsx'), {
    Added: addedRows,
    Fields: [heading, ...fieldRows],
    File: optionRows,
    About: [['Notes']],
  })
  await saveWorkbook(space.path('b.xlsx'), { One: [heading, ...fieldRows], Two: sideRows, Three: addedRows })
  const written =
    'id;name;born;fee;active;batch\n001;Ann;04/03/1990;1.234,50;true;B7\n002;n/a;05/06/1985;0,50;false;B7\n'
  for (const layout of ['a.yaml', 'a.csv', 'A.TXT', 'a.xlsx', 'b.xlsx']) {
    t.strictSame((await space.rows('in.txt', { layout })).rows, expected, layout)
    t.equal((await space.copy('in.txt', { layout }, 'out.csv', { layout })).text, written, layout)
  }
  space.write('b.yaml', inYaml.replace(/(input|output).*\n/g, ''))
  for (const name of ['out.jsonl', 'out.avro', 'out.xlsx']) {
    await space.copy('in.txt', { layout: 'a.yaml' }, name, { layout: 'b.yaml' })
    const { rows } = await space.rows(name, { layout: 'b.yaml' })
    const values = (row) => [row.id, row.name || null, row.born, Number(row.fee), row.active]
    t.strictSame(rows.map(values), expected.map(values), name)
  }
})

t.test('workers read and write by masks as the main thread does', async (t) => {
  const space = files(t, { 'in.txt': members.repeat(3000), 'a.yaml': inYaml })
  const copy = (running) => space.copy('in.txt', { layout: 'a.yaml' }, 'out.csv', { layout: 'a.yaml' }, running)
  t.equal((await copy({ threads: 2, chunkBytes: 2048 })).text, (await copy()).text)
})

t.test('fields go by name, or with a position by place', async (t) => {
  const space = files(t, {
    'in.csv': 'Nr,id,LAND\n7,x,BE\n',
    'names.yaml': 'fields: [{ name: land, type: text }, { name: nr, type: int }]',
    'places.yaml': 'fields: [{ name: key, type: int, position: 1 }, { name: country, position: 3 }]',
    'moved.yaml': 'fields: [{ name: id, position: 1 }]',
    'widths.csv': 'name,length\nall,3\nrest,3\nTotal,6\n',
    'in.txt': 'abcdef\n',
    'years.yaml': 'input: { header: false, skip: 1 }\nfields: [{ name: z }, { name: 2025 }, { name: 2024 }]',
    'other.yaml': 'fields:\n  - { name: nr }\n  - { name: country }',
  })
  t.strictSame((await space.rows('in.csv', { layout: 'names.yaml' })).rows, [{ Nr: 7, id: 'x', LAND: 'BE' }])
  t.strictSame((await space.rows('in.csv', { layout: 'places.yaml' })).rows, [{ key: 7, id: 'x', country: 'BE' }])
  await t.rejects(space.rows('in.csv', { layout: 'moved.yaml' }), /id has position 1, but the header has it at 2/)
  await t.rejects(space.rows('in.txt', { layout: 'widths.csv' }), /set format to fixed/)
  t.strictSame((await space.rows('in.txt', { layout: 'widths.csv', format: 'fixed' })).rows, [
    { all: 'abc', rest: 'def' },
  ])
  t.strictSame((await space.rows('in.csv', { layout: 'years.yaml' })).rows, [{ z: '7', 2025: 'x', 2024: 'BE' }])
  t.match((await space.rows('in.csv', { layout: 'names.yaml', columns: { NR: 'text' } })).rows, [{ Nr: '7' }])
  t.match(
    (await failureOf(space.rows('in.csv', { layout: 'other.yaml' }))).message,
    /other.yaml:3:7: .*unknown column country\n.*position/,
  )
})

t.test('columns take masks, trims, markers and defaults in any format', async (t) => {
  const space = files(t, {
    'in.csv': 'day,n,t\n20240315,"1.234"," a ""b"" "\n,-,\n1,x,c\n',
    'in.jsonl':
      '{"day":20240315,"n":"1.234","t":" a \\"b\\" "}\n{"n":"-","t":null}\n{"day":"20240316","n":1.234,"t":"c"}\n',
  })
  const columns = {
    day: { type: 'date', mask: 'yyyyMMdd', default: '2000-01-01' },
    n: { type: 'decimal', mask: '#,##0', group: '.', nullValues: ['-'] },
    t: { type: 'text', trim: 'right', default: 'none' },
  }
  const rows = [
    { day: '2024-03-15', n: '1234', t: ' a "b"' },
    { day: '2000-01-01', n: null, t: 'none' },
  ]
  const csv = await space.rows('in.csv', { columns })
  t.strictSame(csv.rows, rows)
  t.match(csv.errors, [{ position: 4, message: 'column day: "1" is not a date of the form yyyyMMdd' }])
  t.same((await space.rows('in.jsonl', { columns })).rows, [...rows, { day: '2024-03-16', n: '1.234', t: 'c' }])
})

t.test("a workbook's number and date cells are not misread by the masks of its text cells", async (t) => {
  const space = files(t, {})
  const day = { value: new Date('2024-03-15'), type: Date, format: 'dd/mm/yyyy' }
  await saveWorkbook(space.path('in.xlsx'), {
    Data: [
      ['day', 'n'],
      [day, 1234.5],
      ['16/03/2024', '7,25'],
      [day, 12],
    ],
  })
  await saveWorkbook(space.path('two-way.xlsx'), {
    Data: [
      ['day', 'n'],
      [day, 1.234],
    ],
  })
  for (const [n, twoWay] of [
    [{ type: 'decimal', mask: '#,##0.00', decimal: ',' }, '2 ambiguous_number'],
    [{ type: 'decimal', decimal: ',' }, '1.234'],
  ]) {
    const columns = { day: { type: 'date', mask: 'dd/MM/yyyy' }, n }
    const { rows } = await space.rows('in.xlsx', { columns })
    t.strictSame(rows.flatMap(Object.values), ['2024-03-15', '1234.5', '2024-03-16', '7.25', '2024-03-15', '12'])
    const read = await space.rows('two-way.xlsx', { columns })
    t.strictSame([...read.faults, ...read.rows.map((row) => row.n)], [twoWay])
  }
})

t.test('a sink drops no column and no value', async (t) => {
  const space = files(t, {
    'in.csv': 'a,b\n1.5,x\noops,y\n2,NA\n3,\n',
    'few.yaml': 'fields: [{ name: a }]',
    'many.yaml': 'fields: [{ name: a }, { name: b }]\nadded:\n  - name: c',
  })
  const refusal = async (layout) => (await failureOf(space.copy('in.csv', {}, 'out.csv', { layout }))).message
  t.match(await refusal('few.yaml'), /the layout has no field for b/)
  t.match(await refusal('many.yaml'), /many.yaml:3:5: .*unknown column c/)
  const columns = { A: { type: 'decimal', mask: '#,##0.00 "' }, b: { type: 'text', nullValues: ['NA'] } }
  const { text, errors } = await space.copy('in.csv', { nullValues: [''] }, 'out.csv', { columns })
  t.equal(text, 'A,b\n"1.50 """,x\n"3.00 """,NA\n')
  t.strictSame(
    errors.map(({ code }) => code),
    ['not_a_number', 'unwritable'],
  )
})

t.test('a faulty layout is refused with its line or cell', async (t) => {
  const field = (rest) => `fields:\n  - name: a\n    ${rest.replaceAll('; ', '\n    ')}\n`
  const cases = [
    ['yaml', field('type: Dat'), /yaml:3:5: .*type: expected one of text/],
    ['yaml', field('type: Number; mask: #,##0.00'), /yaml:4:5: .*put a mask in quotes/],
    ['yaml', field("type: Number; mask: '#.##0,00'"), /yaml:4:5: .*name those with decimal and group/],
    ['yaml', field('type: Date; mask: YYYY-MM-DD'), /yaml:4:5: .*write yyyy/],
    ['yaml', field('type: Date; mask: dd/mm/yyyy'), /write MM for the month/],
    ['yaml', field('type: Date; mask: yyyy-MM-dd hh:mm'), /write HH for 24 hours/],
    ['yaml', field('type: String; mask: 0.00'), /only a number or a date has one/],
    ['yaml', field('type: int; default: none'), /yaml:4:5: .*"none" is not a number/],
    ['yaml', field('lenght: 3'), /yaml:3:5: .*unknown option lenght/],
    ['yaml', `${field('type: int')}  - name: a\n`, /yaml:4:5: .*two fields are named a/],
    [
      'yaml',
      `input:\n  delimeter: ;\n${field('type: int')}`,
      /yaml:2:3: .*unknown option delimeter[\s\S]*Did you mean delimiter/,
    ],
    ['yaml', `input:\n  format: fix\n${field('type: int')}`, /yaml:2:3: .*unknown format fix/],
    ['yaml', `input:\n  from: other.csv\n${field('type: int')}`, /yaml:2:3: .*from belongs to the stage/],
    ['yaml', `version: 2\n${field('type: int')}`, /yaml:1:1: .*this release reads version 1/],
    ['yaml', 'a,b', /is not a layout/],
    ['csv', csvOf('name,type', ['a,int', '', 'b,Numbr']), /csv:4: .*type: expected/],
    ['csv', csvOf('name,type,mask', ['a,int,#,##0']), /csv:2: .*no heading\n.*needs quotes/],
    ['csv', csvOf('name,type,maks', ['a,int,0']), /csv:1: .*unknown heading maks/],
    ['csv', csvOf('a,b', ['1,2']), /has no table of fields/],
    ['csv', Buffer.from('name,type\nSträße,text\n', 'latin1'), /it is not UTF-8/],
  ]
  const space = files(t, { 'in.csv': 'a\n1\n' })
  const refusal = async (layout) => (await failureOf(space.rows('in.csv', { layout }))).message
  for (const [extension, content, message] of cases) {
    space.write(`bad.${extension}`, content)
    t.match(await refusal(`bad.${extension}`), message)
  }
  t.match(await refusal('none.csv'), /none.csv: there is no such file/)
  const sheetWith = (...cells) =>
    saveWorkbook(space.path('bad.xlsx'), {
      Fields: [
        ['name', 'type', 'mask'],
        ['a', ...cells],
      ],
    })
  await sheetWith('Date', 'dd/QQ')
  t.match(await refusal('bad.xlsx'), /bad.xlsx: Fields!C2: .*the letter Q/)
  await sheetWith('Number', '0')
  t.match(await refusal('bad.xlsx'), /Fields!C2: .*may have been 0.00/)
})

t.test('a parameter chooses the layout, and profile writes one that reads the same', async (t) => {
  const space = files(t, {
    'in.csv': Buffer.from('Export\nzip;n;day;city\n01234;1.234,5;13.01.2020;Köln\n55555;NA;01.02.2020;\n', 'latin1'),
    'job.yaml': `params: { layout: '' }\nflow:\n  - from: in.csv\n    layout: \${layout}\n  - to: out.jsonl\n`,
  })
  const flags = ['--encoding', 'windows-1252', '--skip', '1', '--null-values', 'NA']
  await space.millrace(['profile', 'in.csv', '--layout', 'in.yaml', ...flags])
  const [, told] = await Promise.all([
    space.millrace(['run', 'job.yaml', '-p', 'layout=in.yaml']),
    space.millrace(['convert', 'in.csv', '-', '--output-format', 'jsonl', ...flags]),
  ])
  t.equal(space.read('out.jsonl'), told.stdout)
  t.match(told.stdout, '{"zip":"01234","n":1234.5,"day":"2020-01-13","city":"Köln"}\n{"zip":"55555","n":null,')
})
