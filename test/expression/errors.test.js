import t from 'tap'
import { ExpressionError, evaluate, matches } from '../../dist/lib/expression/index.js'
import { MAX_DEPTH, MAX_LENGTH, MAX_TERMS } from '../../dist/lib/expression/limits.js'

const row = { total: 1, region: 'EU' }

function refusalOf(expression, run = evaluate) {
  try {
    run(expression, row)
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error
    return { marked: expression.slice(error.place.start, error.place.end), said: `${error.message}. ${error.hint}` }
  }
}

t.test('a refusal marks its place and says what to do', async (t) => {
  const cases = [
    ['total == 1', '==', /Write = to compare/],
    ['total > 1 && total < 5', '&&', /Write AND/],
    ['total = 1 || total = 2', '=', /write OR/],
    ['1 < total < 5', '<', /BETWEEN/],
    ['region = "EU"', '"EU"', /unknown column EU.*write 'EU'/],
    ["region = 'EU", "'", /never closed/],
    ['Order Date > 1', 'Date', /double quotes/],
    ['total >', '', /expected a value, but the expression ends/],
    ['', '', /expected a value/],
    ['(total + 1', '', /expected \)/],
    ['total + 1)', ')', /closes nothing/],
    ["region IN 'EU'", "'EU'", /round brackets/],
    ['total IS 1', '1', /Compare values with =/],
    ['CASE WHEN total > 1 THEN 1', '', /expected END/],
    ['total > $min', '$min', /:name/],
    ['totl > 1', 'totl', /Did you mean total\?/],
    ['total > :min', ':min', /unknown parameter/],
    ['UPER(region)', 'UPER', /Did you mean UPPER\?/],
    ['SUM(total)', 'SUM', /aggregate/],
    ['1 + LEFT(region)', 'LEFT(region)', /1 argument\. Write LEFT\(text, count\)/],
    ['NULLIF(total)', 'NULLIF(total)', /1 argument/],
    ['UPPER(1)', 'UPPER(1)', /cannot take a whole number.*CAST/],
    ['UPPER(region) + 1', 'UPPER(region) + 1', /Join texts with \|\|/],
    ['TRIM(region) > 1', 'TRIM(region) > 1', /cannot compare text with a whole number/],
    ["total + 1 > 'many'", "'many'", /"many" is not a number/],
    ["DATE '2024-13-01'", "'2024-13-01'", /not a date/],
    ["region ~ '('", "'('", /not a regular expression/],
    ["TO_CHAR(total, '???')", "'???'", /not a mask/],
    ['CAST(total AS dat)', 'dat', /Did you mean date\?/],
    ['NOW() - NOW()', 'NOW() - NOW()', /interval.*EXTRACT/],
    ['UPPER(region).x', 'UPPER(region).x', /has no field x/],
  ]
  for (const [expression, marked, said] of cases) {
    const refusal = refusalOf(expression)
    t.equal(refusal?.marked, marked, expression)
    t.match(refusal?.said, said, expression)
  }
  t.match(refusalOf('total + 1', matches).said, /expected a condition/)
})

const many = (count, item, separator) => Array.from({ length: count }, (_, n) => item(n)).join(separator)

t.test('long expressions work', async (t) => {
  t.equal(
    evaluate(
      many(MAX_TERMS, () => 'total', ' + '),
      row,
    ),
    MAX_TERMS,
  )
  t.equal(
    evaluate(
      many(MAX_TERMS, (n) => `total = ${MAX_TERMS - n}`, ' OR '),
      row,
    ),
    true,
  )
  t.equal(evaluate(`CASE total ${many(2000, (n) => `WHEN ${2000 - n} THEN ${n}`, ' ')} END`, row), 1999)
  t.equal(evaluate(`GREATEST(${many(2000, (n) => `total + ${n}`, ',')})`, row), 2000)
  t.equal(evaluate(`CONCAT(${many(2000, () => 'total', ',')})`, row), '1'.repeat(2000))
  t.equal(evaluate(`total IN (${many(50_000, (n) => n, ',')})`, row), true)
  t.equal(evaluate(`region IN (${many(50_000, (n) => `'r${n}'`, ',')})`, row), false)
  t.equal(evaluate(`${'ABS('.repeat(MAX_DEPTH - 1)}total${')'.repeat(MAX_DEPTH - 1)}`, row), 1)
})

t.test('absurd ones are refused', async (t) => {
  for (const expression of [
    '('.repeat(1e5),
    `${'NOT '.repeat(1e5)}TRUE`,
    `1${'::int'.repeat(1e5)}`,
    `total${'.a'.repeat(1e5)}`,
  ]) {
    t.match(refusalOf(expression).said, /nested more than/)
  }
  t.match(refusalOf(many(MAX_TERMS + 1, () => '1', '+')).said, /terms in a row/)
  t.match(refusalOf(' '.repeat(MAX_LENGTH + 1)).said, /longer than/)
  t.match(refusalOf('1e999999999').said, /digits/)
  const giants = [
    "REPEAT('x', 1e9)",
    "LPAD('x', 1e15)",
    "REPLACE(REPEAT('x', 1e5), 'x', REPEAT('y', 1e5))",
    "LEVENSHTEIN(REPEAT('x', 1e6), 'y')",
  ]
  for (const expression of giants) t.throws(() => evaluate(expression), { code: 'too_long' }, expression)
})

t.test('LIKE does not backtrack', async (t) => {
  t.equal(matches(`a LIKE '${'%a_'.repeat(40)}%b%'`, { a: 'a'.repeat(100_000) }), false)
})
