import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import t from 'tap'
import { decode } from '../../dist/connectors/formats/csv/decode.js'
import { convert, formatValue } from '../../dist/lib/data/convert.js'
import { columnReader } from '../../dist/lib/data/declared/read-column.js'
import { columnWriter } from '../../dist/lib/data/declared/write-column.js'
import { Problem } from '../../dist/lib/data/problem.js'
import { jsReader, read } from '../../dist/lib/data/read.js'
import { repeated, valueAt, valuesOf } from '../../dist/lib/data/vector.js'
import { property, textOf } from '../data/property.js'
import { java } from '../support/maven.js'
import { needs } from '../support/needs.js'

const oneRow = { rows: Int32Array.of(0), size: 1 }

function spansOf(text) {
  const bytes = new Uint8Array(Buffer.from(`"${text.replaceAll('"', '""')}"\tand more\n`))
  const layout = { names: ['v', 'w'], delimiter: 9, nullValues: [] }
  return decode({ bytes, layout, last: true }).batch.columns.get('v')
}

/** The value's plain text, null, or the code of its problem. */
function outcomeOf(readRow) {
  let code
  const vector = readRow((_, problem) => (code = problem.code))
  const value = valueAt(vector, 0)
  return code ?? (value === null ? null : formatValue(value, vector.type))
}

function readBy(declared, text) {
  const [fromBytes, fromText] = [spansOf(text), valuesOf('untyped', [text])].map((vector) =>
    outcomeOf((fail) => columnReader(declared, {})(vector, oneRow, fail)),
  )
  assert.equal(fromBytes, fromText, `${text} as bytes and as text`)
  return fromBytes
}

function printBy(declared, text) {
  const vector = repeated(declared.type, convert(text, 'text', declared.type), 1)
  return jsReader(columnWriter(declared, true).write(vector, oneRow, assert.fail))(0)
}

const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (Array.isArray(part) ? fc.constantFrom(...part) : part)))
    .map((texts) => texts.join(''))

const numberMasks = fc.oneof(
  joined(
    ['', '', '$', "'#'", '€ '],
    ['#', '0', '000', '#,##0', '#,###', '##,#0', '0,000', '###0', '#,##,##0'],
    ['', '', '.', '.0', '.00', '.#', '.##', '.0##', '.0000'],
    ['', '', '%', '‰', ' EUR', '"'],
  ),
  joined(['0', '00', '##0'], ['', '.00', '.###', '.0#'], ['E0', 'E00']),
  fc.constantFrom('#,##0.00;(#,##0.00)', '0.0;0.0-', '+0;-0', ' #;-#', '.00', '.##', '0.00;0.00', '¤#,##0.00'),
)
const decimals = joined(['', '-'], fc.bigInt({ min: 0n, max: 10n ** 22n }).map(String), [
  '',
  '.5',
  '.05',
  '.125',
  '.135',
  '.9996',
  '.0005',
])
const smallDecimals = joined(['', '-'], fc.nat(1200).map(String), ['', '.5', '.05', '.125', '.135', '.005', '.9996'])
const dateMasks = joined(
  [
    'yyyy-MM-dd',
    'dd/MM/yyyy',
    'M/d/yyyy',
    'yyyyMMdd',
    'ddMMyy',
    'd.M.yy',
    'dd-MMM-yyyy',
    'EEE, d MMMM yyyy',
    'EEEE MMM dd yyyy',
    'yyyy-DDD',
    'MM/yyyy',
    "yyyy'年'M'月'd'日'",
    'yyyy-MM-dd u',
  ],
  ['', ' HH:mm', "'T'HH:mm:ss.SSSXXX", ' h:mm a', " K 'o''clock' a", ' kk:mm:ss Z', ' HHmmss', ' H:m:s z'],
)
const moments = fc.oneof(
  fc.integer({ min: -6e11, max: 2.4e12 }),
  fc.nat(20_000).map((hours) => hours * 6 * 3600e3),
)

t.test('masks print and read as Java does', async (t) => {
  if (!needs(t, java)) return
  const kinds = fc.oneof(
    fc.tuple(fc.constant('decimal'), numberMasks, fc.oneof(decimals, smallDecimals)),
    fc.tuple(
      fc.constant('float'),
      numberMasks.filter((mask) => !/[%‰E]/.test(mask)),
      smallDecimals,
    ),
    fc.tuple(fc.constant('timestamp'), dateMasks, moments),
  )
  const settings = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 2000) }
  // Millrace has no negative zero.
  const cases = fc.sample(kinds, settings).filter(([, , value]) => value !== '-0')
  const input = cases.map((parts) => `${parts.join('\t')}\n`).join('')
  const program = fileURLToPath(new URL('Masks.java', import.meta.url))
  const lines = execFileSync('java', [program], { input, encoding: 'utf8', maxBuffer: 1 << 28 }).split('\n')
  const differences = cases.flatMap(([type, mask, value], index) => {
    const [text, back] = lines[index].split('\t')
    const iso = (milliseconds) => new Date(Number(milliseconds)).toISOString().replace('.000', '')
    const declared = { type, mask, currency: mask.includes('¤') ? '$' : undefined }
    const readBack = readBy({ ...declared, type: type === 'float' ? 'decimal' : type }, text)
    const [ours, theirs] =
      type === 'timestamp'
        ? [
            [printBy(declared, iso(value)), readBack],
            [text, iso(back)],
          ]
        : [
            [printBy(declared, value), readBack.replace(/(\.\d*?)0*$/, '$1').replace(/\.$/, '')],
            [text, back],
          ]
    return `${ours}` === `${theirs}`
      ? []
      : [`${type} ${value} by ${mask}: ${ours.join(' → ')}, not ${theirs.join(' → ')}`]
  })
  t.strictSame(differences.slice(0, 20), [])
})

t.test('a cell that Java would misread is refused', async (t) => {
  const refused = {
    '#,##0.00': [
      '1,5',
      '12,34.50',
      '0,123',
      '1,2345',
      ',123',
      '12abc',
      '1.2.3',
      '1.234,50',
      '-',
      '.',
      '1 2',
      '- 5',
      '1e',
    ],
    '0.00': ['1,234.50'],
    '0%': ['5'],
    '0.00;(0.00)': ['(5', '(-5)'],
  }
  for (const [mask, texts] of Object.entries(refused)) {
    for (const text of texts) t.equal(readBy({ type: 'decimal', mask }, text), 'not_a_number', `${text} by ${mask}`)
  }
  const dates = {
    'dd/MM/yyyy': [
      '31/02/2024',
      '01/13/2024',
      '01/02/24',
      '01/02/2024 10:00',
      '01-02-2024',
      '00/01/2024',
      '01/02/0000',
    ],
    yyyyMMdd: ['2024011', '202401011', '2024-1-1'],
    'EEE dd.MM.yyyy': ['Tue 01.01.2024'],
    'yyyy-DDD': ['2023-366'],
    'yyyy-MM-dd HH:mm z': ['2024-01-01 24:00 UTC', '2024-01-01 10:00 CST'],
  }
  for (const [mask, texts] of Object.entries(dates)) {
    for (const text of texts) t.equal(readBy({ type: 'timestamp', mask }, text), 'not_a_date', `${text} by ${mask}`)
  }
  t.equal(readBy({ type: 'int', mask: '#' }, '1.5'), 'wrong_type')
  t.equal(readBy({ type: 'date', mask: 'dd/MM/yyyy HH:mm' }, '01/02/2024 10:00'), 'not_a_date')
})

t.test('marks, signs, zones and centuries', async (t) => {
  const euros = { type: 'decimal', mask: '#,##0.00 ¤', decimal: ',', group: ' ', currency: '€' }
  t.equal(readBy(euros, ' -1\u00a0234,50 € '), '-1234.50')
  t.equal(printBy(euros, '-1234.5'), '-1 234,50 €')
  for (const text of ['-£1,234.50', '£-1,234.50', '-1234.50 £', '-1,234.50']) {
    t.equal(readBy({ type: 'decimal', currency: '£' }, text), '-1234.50')
  }
  t.equal(readBy({ type: 'int', group: "'" }, '1’234’567'), '1234567')
  t.equal(readBy({ type: 'int', mask: '0' }, '0000000000000000000042'), '42')
  t.equal(readBy({ type: 'decimal', mask: '#' }, '  '), null)
  t.equal(printBy({ type: 'decimal', precision: 2 }, '1.5'), '1.50')
  t.equal(printBy({ type: 'decimal', precision: 2 }, '1.005'), '1.005')
  const stamp = { type: 'timestamp', mask: 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX' }
  t.equal(readBy(stamp, '2024-01-01 00:30:00.000123+01:00'), '2023-12-31T23:30:00.000123Z')
  t.equal(readBy(stamp, '9999-12-31 23:59:59.5Z'), '9999-12-31T23:59:59.500Z')
  t.equal(readBy({ type: 'timestamp', mask: 'dd/MM/yyyy' }, '01/01/0001'), '0001-01-01T00:00:00Z')
  t.strictSame(
    ['49', '50'].map((year) => readBy({ type: 'date', mask: 'd-MMM-yy' }, `1-MAR-${year}`)),
    ['2049-03-01', '1950-03-01'],
  )
})

const numberTexts = textOf(['0', '1', '12', '123', '456', '.', ',', ' ', '-', '+', 'e', 'E2', '9007199254740993'], 7)
const dateTexts = joined(
  ['', ' '],
  ['1', '01', '13', '31', '2024', '24'],
  ['/', '.', '-', ' '],
  ['2', '02', '13', 'Feb', 'march', 'Sept'],
  ['/', '.', '-', ' '],
  ['2024', '24', '0001', '29', '3'],
  ['', '', ' 1:05', ' 23:59:59', ' 24:00', ' 1:5', ' '],
)

property(
  t,
  'undeclared cells read the same on the fast path as off it',
  [
    fc.oneof(
      fc.tuple(numberTexts, fc.constantFrom('int', 'decimal', 'float')),
      fc.tuple(dateTexts, fc.constantFrom('date', 'timestamp')),
    ),
    fc.record({
      decimal: fc.constantFrom('.', ',', 'plain', 'either'),
      dateOrder: fc.constantFrom(undefined, 'dmy', 'mdy'),
    }),
  ],
  ([text, type], notation) => {
    const value = convert(text, 'untyped', type, notation)
    const expected = value instanceof Problem ? value.code : value === null ? null : formatValue(value, type)
    assert.equal(
      outcomeOf((fail) => read({ ...spansOf(text), notation }, type, oneRow.rows, 1, fail)),
      expected,
    )
  },
  5000,
)
