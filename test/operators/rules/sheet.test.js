import t from 'tap'
import writeXlsxFile from 'write-excel-file/node'
import { workspace } from '../../support/workspace.js'
import { headingsOf, judged, refusalOf } from './support.js'

const rows = [
  { id: 1, fee: 5, country: 'BE' },
  { id: 2, fee: 50, country: 'FR' },
  { id: 3, fee: 500, country: 'FR' },
  { id: 4, fee: null, country: 'NL' },
]

const asData = {
  groups: [
    { id: 'basics', validFrom: '2020-01-31', all: [{ id: 'fee', check: 'fee > 0', passMessage: 'fine' }] },
    {
      id: 'Price',
      dependsOn: { basics: 'passed' },
      any: [
        { id: 'home', check: "country = 'BE'", message: 'from {country}' },
        {
          all: [
            { id: 'small', check: 'fee < 100' },
            {
              any: [
                { id: 'fr', check: "country = 'FR'" },
                { id: 'nl', check: "country = 'NL'" },
              ],
            },
          ],
        },
      ],
      onFail: { status: "'check; twice'", 'Fee Due': 'fee * 2' },
    },
  ],
}

const table = [
  [
    'Group',
    'Logic',
    'Subgroup',
    'subgroup_logic',
    'RULE',
    ' Check ',
    'Message',
    'passMessage',
    'Valid from',
    'Depends on',
    'On fail',
    'Notes',
    '#owner',
  ],
  ['basics', '', '', '', 'fee', 'fee > 0', '', 'fine', '2020-01-31', '', '', 'always', 'Ann'],
  [
    'Price',
    'OR',
    '',
    '',
    'home',
    "country = 'BE'",
    'from {country}',
    '',
    '',
    'Basics',
    `status = 'check; twice'; "Fee Due" = fee * 2`,
    '',
    '',
  ],
  ['', '', 'abroad', '', 'small', 'fee < 100', '', '', '', 'Basics: Passed', '', '', ''],
  ['', '', '', '', '', '', '', '', '', '', '', '', ''],
  ['price', '', 'Abroad/near', 'any', 'fr', "country = 'FR'", '', '', '', '', '', '', ''],
  ['', '', 'abroad / near', '', 'nl', "country = 'NL'", '', '', '', '', '', '', ''],
]
const titled = [['Fee rules'], [], ...table].map((row) => table[0].map((_, column) => row[column] ?? ''))

const csv = (table, delimiter) =>
  table
    .map((row) => row.map((cell) => (/[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(delimiter))
    .join('\r\n')

const workbook = (table) =>
  writeXlsxFile(
    table.map((row) => row.map((cell) => cell || null)),
    { sheet: 'Rules' },
  ).toBuffer()

t.test('a sheet gives what the same rules do as data', async (t) => {
  const space = workspace(t)
  const { report: _, ...expected } = await judged(rows, asData)
  t.strictSame([expected.out.length, expected.reject[0].status], [2, 'check; twice'])
  for (const [name, path] of Object.entries({
    commas: space.write('a.csv', csv(table, ',')),
    'semicolons, below a title': space.write('b.CSV', `\ufeff${csv(titled, ';')}`),
    'tabs, below a bare title': space.write('c.txt', `Fee rules\n\n${csv(table, '\t')}`),
    'a workbook with a title': space.write('d.xlsx', await workbook(titled)),
  })) {
    const { report: _, ...actual } = await judged(rows, path)
    t.strictSame(actual, expected, name)
  }
})

t.test('a column of checks is enough', async (t) => {
  const { details } = await judged([rows[0]], workspace(t).write('rules.csv', 'check\nfee > 9\n'))
  t.match(details, [{ ruleengine_group: 'rules', ruleengine_rule: 'fee > 9', ruleengine_rule_failed: true }])
})

const faulty = [
  ['group', 'logic', 'rule', 'check', 'valid untill', 'depends on', 'on fail'],
  ['a', 'all', 'one', 'fe > 0', '2020-01-01', '', 'status'],
  ['a', 'any', 'two', '', '', 'b', 'status = review'],
  ['c', 'some', 'three', 'fee >', '', '', ''],
]

t.test('every fault is reported with its line or cell', async (t) => {
  const faults = [
    ['2: column valid untill', 'E2', 'a rule sheet has no column "valid untill"'],
    ['2: column on fail', 'G2', 'expected column = expression'],
    ['2: column check', 'D2', 'unknown column fe'],
    ['3: column logic', 'B3', 'logic is already all'],
    ['3: column rule', 'C3', 'the rule has no check'],
    ['3: column depends on', 'F3', 'unknown group b'],
    ['3: column on fail', 'G3', 'unknown column review'],
    ['4: column logic', 'B4', 'expected all or any, but found "some"'],
    ['4: column check', 'D4', 'expected a value, but the expression ends'],
  ]
  t.strictSame(
    headingsOf(await refusalOf(t, { 'rules.csv': csv(faulty, ',') })),
    faults.map(([line, , message]) => `rules.csv:${line}: ${message}`),
  )
  t.strictSame(
    headingsOf(await refusalOf(t, { 'rules.xlsx': await workbook(faulty) })),
    faults.map(([, cell, message]) => `rules.xlsx:Rules!${cell}: ${message}`),
  )
})

for (const [name, text, expected] of [
  ['no checks', 'group,test\na,fee > 0\n', /rules.csv has no column named check/],
  ['no rules', 'group,check\n', /rules.csv has no rules below its header/],
  ['a later format', 'version,check\n2,fee > 0\n', /rules.csv:2: column version: .*format version 2/],
  ['a comma outside quotes', 'group,check\na,fee > 0\na,id IN (1,2)\n', /rules.csv:3: .*3 fields/],
]) {
  t.test(`a sheet with ${name} is refused`, async (t) => t.match(await refusalOf(t, { 'rules.csv': text }), expected))
}
