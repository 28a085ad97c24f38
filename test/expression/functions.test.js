import t from 'tap'
import { describeFunctions, evaluate, evaluateAsText } from '../../dist/lib/expression/index.js'
import { FAILS, postgresResults } from './postgres-results.js'

/** What PostgreSQL lacks, or does otherwise. */
const ownResults = [
  ['7 / 2', '3.5'],
  ['10.00 / 2', '5.00'],
  ['100 / 0.5', '200'],
  ['-7 DIV 2', '-3'],
  ['7 MOD 4', '3'],
  ['7.5::float DIV 2', '3'],
  ['7.5::float % 2', '1.5'],
  ['ROUND(1.005::float, 2)', '1.01'],
  ['POWER(2, 64)', '18446744073709551616'],
  ['POWER(10, 5000)', FAILS],
  ['1e999 * 10', FAILS],
  ['WHERE 1 < 2', 'true'],
  ["'abc' REGEXP 'b+'", 'true'],
  ["'abc' NOT REGEXP '^b'", 'true'],
  ["'a' LIKE 'a\\'", FAILS],
  ["LEN('abc ')", '4'],
  ["INSTR('abc', 'c')", '3'],
  ["LPAD(7, 3, '0')", '007'],
  ["ENDS_WITH('abc', 'bc')", 'true'],
  ["CONTAINS('abc', 'd')", 'false'],
  ["SHA256('abc')", 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad'],
  ["MD5(CAST('YWJj' AS bytes))", '900150983cd24fb0d6963f7d28e17f72'],
  ["LENGTH(CAST('YWJj' AS bytes))", '3'],
  ["ISNUMERIC('-1.5e3')", 'true'],
  ["ISNUMERIC('12a')", 'false'],
  ["ISNUMERIC('')", 'false'],
  ['ISNUMERIC(NULL)', 'false'],
  ["MASK('secret')", '******'],
  ["MASK('a😀cde', 2, 1, '#')", 'a😀##e'],
  ['MASK(1234, 0, 4)', '****'],
  ["MASK('abc', -1)", FAILS],
  ["LIST_CONTAINS('1, 22 ,3', 22)", 'true'],
  ["LIST_CONTAINS('1,22,3', 2)", 'false'],
  ["LIST_CONTAINS('a,b|c', 'a,b', '|')", 'true'],
  ["LIST_CONTAINS('', '')", 'false'],
  [`LIST_CONTAINS('["a","b,c"]'::json, 'b,c')`, 'true'],
  [`LIST_CONTAINS('["a","b,c"]', 'c')`, 'false'],
  ["LIST_CONTAINS('[1, 22]', 22)", 'true'],
  ["LIST_CONTAINS('[null]', 'null')", 'false'],
  ["LIST_CONTAINS('[draft], final', '[draft]')", 'true'],
  ["TO_CHAR(DATE '2024-12-30', 'yyyy-MM-dd HH:mm:ss')", FAILS],
  ["TO_CHAR(DATE '2024-12-30', 'DD MMM YYYY')", FAILS],
  ["TO_DATE('2024-12-30', '%Y-%m-%d')", FAILS],
  [`TO_CHAR(DATE '2024-12-30', 'YYYYMMMI "MMM" DD%')`, '20241200 MMM 30%'],
  ['IS_PRIME(2) AND IS_PRIME(3) AND IS_PRIME(4294967291) AND IS_PRIME(9223372036854775783)', 'true'],
  ['IS_PRIME(-7) OR IS_PRIME(0) OR IS_PRIME(1) OR IS_PRIME(49) OR IS_PRIME(4294967297)', 'false'],
  ['SIN(PI() / 2) + COS(0) + TAN(0)', '2'],
  ['ASIN(1) = ACOS(0) AND 4 * ATAN(1) = PI()', 'true'],
  ['ASIN(2)', FAILS],
  ['ISNULL(NULL)', 'true'],
  ['ISNULL(NULL, 2)', '2'],
  ['IFNULL(1, 2)', '1'],
  ['NVL(NULL, 2)', '2'],
  ["IIF(NULL, 'a', 'b')", 'b'],
  ["IF(1 < 2, 'a', 'b')", 'a'],
  ["TRY_CAST('x' AS int)", 'null'],
  ["TRY_CAST('12' AS int)", '12'],
  ['TRY_CAST(100 AS decimal(2))', 'null'],
  ['TRY_CAST(1 / 0 AS int)', FAILS],
  [`CAST('{"a": [5, {"B": 6}]}' AS json).a[1].b`, '6'],
  ["CAST('9' AS json) < '10'", 'true'],
  ["YEAR(DATE '2024-05-06')", '2024'],
  ["QUARTER('2024-05-06')", '2'],
  ["MONTH(TIMESTAMP '2024-05-31 23:30:00-01:00')", '6'],
  ["WEEK(DATE '2024-12-30')", '1'],
  ["DAY(DATE '2024-05-06')", '6'],
  ["HOUR('1960-05-06 07:08:09.9')", '7'],
  ["MINUTE('1960-05-06 07:08:09.9')", '8'],
  ["SECOND('1960-05-06 07:08:09.9')", '9'],
  ["LAST_DAY(DATE '2024-02-03')", '2024-02-29'],
  ["DATEADD(month, -1, DATE '2024-03-31')", '2024-02-29T00:00:00Z'],
  ["DATEDIFF(year, DATE '2023-12-31', DATE '2024-01-01')", '1'],
  ["DATEDIFF('week', DATE '2024-05-05', DATE '2024-05-06')", '1'],
  ["DATEDIFF(hour, '2024-01-02 00:00', '2024-01-01 00:59')", '-24'],
  ["DATE '2024-01-01' + INTERVAL 2 DAYS", '2024-01-03T00:00:00Z'],
  ["DATE '9999-12-31' + 1", FAILS],
  ["DATE '0001-01-01' - INTERVAL '1 second'", FAILS],
  ["TO_DATE('5 Jan 2024')", '2024-01-05'],
  ["TO_DATE(20240105, 'YYYYMMDD')", '2024-01-05'],
  ["TO_DATE('', 'YYYYMMDD')", 'null'],
  ["TO_DATE('1/2/24', 'DD/MM/YYYY')", FAILS],
  ['NOW() = CURRENT_TIMESTAMP AND GETDATE() = NOW()', 'true'],
  ['CURRENT_DATE = CAST(NOW() AS date)', 'true'],
]

function outcomeOf(expression) {
  try {
    return evaluateAsText(expression)
  } catch (error) {
    if (error.name === 'ExpressionError' || error.code) return FAILS
    throw error
  }
}

const tables = { ...postgresResults, 'beyond PostgreSQL': ownResults }

for (const [topic, table] of Object.entries(tables)) {
  t.test(topic, async (t) => {
    for (const [expression, expected] of table) t.equal(outcomeOf(expression), expected, expression)
  })
}

t.test('every function has a case', async (t) => {
  const words = new Set(Object.values(tables).flatMap((table) => table.flatMap(([text]) => text.match(/\w+/g) ?? [])))
  t.same(
    describeFunctions().filter(({ name }) => !words.has(name)),
    [],
  )
})

t.test('NOW is the present', async (t) => {
  const before = Date.now()
  const now = evaluate('NOW()').getTime()
  t.ok(before <= now && now <= Date.now())
})

t.test('UPPER and LOWER change each character by itself, and into one', async (t) => {
  const characters = Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code)).filter(
    (character) => character.toUpperCase() !== character || character.toLowerCase() !== character,
  )
  const raise = (character) => ([...character.toUpperCase()].length === 1 ? character.toUpperCase() : character)
  const drop = (character) => [...character.toLowerCase()][0]
  for (const [name, change] of [
    ['UPPER', raise],
    ['LOWER', drop],
  ]) {
    const wrong = characters.filter(
      (last) => evaluate(`${name}(text)`, { text: `a${last}` }) !== change('a') + change(last),
    )
    t.strictSame(wrong, [])
    t.equal(evaluate(`${name}(text)`, { text: characters.join('') }), characters.map(change).join(''))
  }
})
