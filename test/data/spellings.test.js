import t from 'tap'
import { convert, formatValue } from '../../dist/lib/data/convert.js'
import { plainNotation } from '../../dist/lib/data/types.js'

/** What an untyped cell reads as, or the code of its problem. */
function reading(text, type, notation) {
  const value = convert(text, 'untyped', type, { ...plainNotation, ...notation })
  return value === null ? null : (value.code ?? formatValue(value, type))
}

t.test('numbers', async (t) => {
  const cases = [
    [' +1.50 ', 'plain', '1.50'],
    ['−.5', 'plain', '-0.5'],
    ['1.5E+3', 'plain', '1500'],
    ['  ', 'plain', null],
    ['1,234.5', '.', '1234.5'],
    ['12,34,567', '.', '1234567'],
    ["1'234", '.', '1234'],
    ['1.234,5', ',', '1234.5'],
    ['1\u202f234,5', ',', '1234.5'],
    ['1,5', 'either', '1.5'],
    ['1,234', 'either', 'ambiguous_number'],
    ['1,234', 'plain', 'ambiguous_number'],
    ['1,5', '.', 'ambiguous_number'],
    ...['1,23,4', '0x10', '1e', '.', '-', '5%', 'NaN', '1e9999'].map((text) => [text, '.', 'not_a_number']),
  ]
  for (const [text, decimal, expected] of cases)
    t.equal(reading(text, 'decimal', { decimal }), expected, `${text} with ${decimal}`)
  const wholes = ['7.0', '7.5', '9223372036854775807', '9223372036854775808'].map((text) => reading(text, 'int'))
  t.same(wholes, ['7', 'wrong_type', '9223372036854775807', 'out_of_range'])
})

t.test('dates', async (t) => {
  const spellings = [
    '2024-03-15',
    '2024/3/15',
    '20240315',
    '15.03.2024',
    '3/15/2024',
    '15-Mar-2024',
    'March 15th, 2024',
    'Fri, 15 Mar 2024',
  ]
  for (const text of spellings) t.equal(reading(text, 'date'), '2024-03-15', text)
  const cases = [
    ['1/2/2024', 'dmy', '2024-02-01'],
    ['1/2/2024', 'mdy', '2024-01-02'],
    ['1/2/2024', undefined, 'ambiguous_date'],
    ['15/3/2024', 'mdy', 'ambiguous_date'],
    ['15/3/24', 'dmy', 'ambiguous_date'],
    ['2023-02-29', undefined, 'not_a_date'],
    ['15 Smarch 2024', undefined, 'not_a_date'],
    ['2024-03-15 10:00', undefined, 'not_a_date'],
  ]
  for (const [text, dateOrder, expected] of cases) t.equal(reading(text, 'date', { dateOrder }), expected, text)
})

t.test('timestamps', async (t) => {
  const cases = [
    ['2024-03-15 00:30+02:00', '2024-03-14T22:30:00Z'],
    ['2024-03-15T10:00:00.123456Z', '2024-03-15T10:00:00.123456Z'],
    ['3/15/2024 12:05 AM', '2024-03-15T00:05:00Z'],
    ['20240315T101112-0130', '2024-03-15T11:41:12Z'],
    ['2024-03-15 24:00', '2024-03-16T00:00:00Z'],
    ['2024-03-15 24:01', 'not_a_date'],
    ['2024-03-15 13:00 pm', 'not_a_date'],
  ]
  for (const [text, expected] of cases) t.equal(reading(text, 'timestamp'), expected, text)
})
