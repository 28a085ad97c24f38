import t from 'tap'
import { compileExpression } from '../../dist/lib/expression/index.js'
import { csvSpans, jsonSpans } from '../data/spans.js'
import { brief, json, results, scopeOf, typed, untyped, verdicts } from './support.js'

function check(t, columns, cases, options) {
  for (const [expression, expected] of cases)
    t.equal(brief(results(expression, columns, options)), expected, expression)
}

const sheet = {
  n: untyped('int', ['9', '010', '']),
  m: untyped('int', ['10', '10', '']),
  price: untyped('decimal', ['1.50', '20', '']),
  euro: untyped('decimal', ['1,5', '1.000,25', ''], { decimal: ',' }),
  day: untyped('date', ['5/28/2010', '12/1/2009', ''], { dateOrder: 'mdy' }),
  iso: untyped('date', ['2010-05-28', '2010-01-01', '']),
  at: untyped('timestamp', ['2010-05-28 10:00', '2010-01-01T00:00:00Z', '']),
  name: untyped('text', ['Köln'.normalize('NFD'), 'a"b', '']),
  code: untyped('int', ['10', 'n/a', ''], { mixed: true }),
  late: untyped('text', ['', '9', '']),
  note: csvSpans(['x', '10', ''], { type: 'text' }),
}

t.test('an untyped column is read as the type beside it', async (t) => {
  check(t, sheet, [
    ['n = 10', 'F T ?'],
    ['n > 9.5', 'F T ?'],
    ['n IN (10, 11)', 'F T ?'],
    ['price * 2', '3.00 40 ?'],
    ['euro + 1', '2.5 1001.25 ?'],
    ["day = DATE '2010-05-28'", 'T F ?'],
    ["at > DATE '2010-05-28'", 'T F ?'],
    ['day + n', '2010-06-06 2009-12-11 ?'],
    ['iso - day', '0 31 ?'],
    ['YEAR(day)', '2010 2009 ?'],
    ['CAST(at AS date)', '2010-05-28 2010-01-01 ?'],
    ['CAST(price AS int)', '2 20 ?'],
    ['TRY_CAST(code AS int)', '10 ? ?'],
    ["TO_CHAR(day, 'YYYY') || TO_CHAR(price, 'FM00')", '201002 200920 ?'],
    ['code > 5', 'T ! ?'],
    ['m = note', 'F T T'],
  ])
})

t.test('untyped columns and quoted literals go by the sample', async (t) => {
  check(t, sheet, [
    ['n < m', 'T F ?'],
    ['n = m', 'F T ?'],
    ['day = iso', 'T F ?'],
    ['iso < at', 'T F ?'],
    ["n < '10'", 'T F ?'],
    ["n = '10'", 'F F F'],
    ["n < 'a'", 'T T ?'],
    ["euro > '2,5'", 'F T ?'],
    ["day = '2010-05-28'", 'T F ?'],
    ["day IN ('12/1/2009', 'soon')", 'F T ?'],
    ["day < '1/2/2010'", 'F T ?'],
    ["iso < '2010-05-28 00:01'", 'T T ?'],
    ['code = m', 'T F T'],
    ['code >= m', 'T ! ?'],
    ['late < m', '? T ?'],
    ['name = m', 'F F T'],
    ['GREATEST(n, m)', '10 010 '],
  ])
  t.match(results('code >= m', sheet)[1].message, /^column code: "n\/a" is not a number; .*`columns`, or CAST/)
  t.throws(() => results("iso > '1/2/2010'", sheet), /dateOrder/)
})

t.test('a blank is empty text where text is matched, and null elsewhere', async (t) => {
  check(t, sheet, [
    ["name = ''", 'F F T'],
    ["n <> ''", 'T T F'],
    ["name IN ('', 'x')", 'F F T'],
    ["name LIKE '%'", 'T T T'],
    ['LENGTH(n)', '1 3 0'],
    ['name IS NULL', 'F F T'],
    ['name IS DISTINCT FROM NULL', 'T T F'],
    ["name IS DISTINCT FROM 'Köln'", 'F T T'],
    ["name < 'z'", 'T T ?'],
    ["'z' > name", 'T T ?'],
    ["COALESCE(late, 'none')", 'none 9 none'],
    ['note IS NULL', 'F F F'],
    ["note < 'z'", 'T T T'],
  ])
})

t.test('a literal matches both forms of an accent', async (t) => {
  const tests = ["= 'Köln'", "IN ('Köln')", "LIKE '%öl%'", "ILIKE 'KÖ%'", "~ '^Kö+l'"]
  check(t, sheet, [...tests.map((test) => [`name ${test}`, 'T F F']), ["STARTS_WITH(name, 'Kö')", 'T F F']])
})

t.test('cells are judged only where a row gets to them', async (t) => {
  check(t, sheet, [
    ["code <> 'n/a' AND code > 5", 'T F ?'],
    ["code = 'n/a' OR code > 5", 'T T ?'],
    ["code > 5 AND code <> 'n/a'", 'T ! ?'],
    ["CASE WHEN code = 'n/a' THEN 0 ELSE code END", '10 0 ?'],
    ['COALESCE(m, code + 0)', '10 10 ?'],
    ['price BETWEEN 25 AND code', 'F F ?'],
    ['IIF(n = 9, 0, 1 / (n - 9))', '0 1 ?'],
  ])
  check(t, sheet, [['code + 1', '11 ?']], { rows: [0, 2] })
  t.match(results('name * 2 + code', sheet)[1].message, /^column name/, 'the leftmost problem comes first')
})

t.test('the type of a result', async (t) => {
  const columns = { ...sheet, j: json([1, 2, 3]), i: typed('int', ['1']), f: typed('float', ['1']) }
  const cases = [
    ['n', 'untyped', 'n'],
    ['COALESCE(n, m)', 'untyped', 'n', 'm'],
    ["NULLIF(name, 'x')", 'untyped', 'name'],
    ["COALESCE(day, '9999-12-31')", 'untyped', 'day'],
    ['IIF(i > 0, n, j)', 'json', 'n', 'j'],
    ["COALESCE(n, 'none')", 'text'],
    ['COALESCE(price, 0)', 'decimal'],
    ['n + 1', 'number'],
    ['j * 1.5', 'number'],
    ['j * price', 'decimal'],
    ['i + 1', 'int'],
    ['price * f', 'float'],
    ['NULL', 'text'],
    ["'1'", 'text'],
  ]
  for (const [expression, type, ...carries] of cases) {
    const compiled = compileExpression(expression, scopeOf(columns))
    t.same([compiled.type, compiled.carries], [type, carries], expression)
  }
  check(t, sheet, [
    ['IIF(m > 9, n, price)', '9 010 '],
    ["COALESCE(day, '9999-12-31') > '2010-01-01'", 'T F T'],
  ])
})

t.test('text is matched without a sample', async (t) => {
  const scope = scopeOf(sheet)
  compileExpression("name IN ('a') AND n = '9' AND UPPER(m) LIKE code || '%' AND day IS NULL AND late > 'a'", scope)
  t.same([...scope.sampled], [])
})

t.test('nullOrder ranks null among the values', async (t) => {
  const columns = {
    a: untyped('int', ['1', '', '']),
    b: typed('int', [null, '1', null]),
    s: untyped('text', ['x', '', null]),
  }
  const cases = [
    ['a < b', 'F F F', 'F T F', 'T F F'],
    ['a = b', 'F F F', 'F F T', 'F F T'],
    ['5 >= a', 'T F F', 'T T T', 'T F F'],
    ['a NOT BETWEEN 0 AND 5', 'F F F', 'F T T', 'F T T'],
    ["s > 'a'", 'T F F', 'T F F', 'T T T'],
  ]
  for (const [condition, ...expected] of cases) {
    const found = [undefined, 'first', 'last'].map((nullOrder) => brief(verdicts(condition, columns, { nullOrder })))
    t.same(found, expected, condition)
  }
})

for (const [form, column] of Object.entries({ objects: json, 'JSON text': jsonSpans })) {
  t.test(`each cell of ${form} is compared as what it is`, async (t) => {
    const columns = {
      a: column([9, '9', '9', true, null, undefined, { k: 1 }]),
      b: column([10, '10', 10, 1, 1, 'x', { k: 1 }]),
      u: untyped('int', ['10', '10', '10', '1', '1', '1', '1']),
    }
    check(t, columns, [
      ['a < b', 'T F T ! ? ? F'],
      ['a = b', 'F F F ! ? ? T'],
      ["a IN ('9', 'true')", 'T T T T ? ? F'],
      ["a = 'n/a'", 'F F F F ? ? F'],
      ['a < u', 'T T T F ? ? F'],
      ['a + 1', '10 10 10 ! ? ? !'],
      ['a.K', '? ? ? ? ? ? 1'],
      ["COALESCE(a, 'none')", '9 9 9 T none none {"k":1}'],
    ])
    const oneByOne = [0, 1, 2, 3, 4, 5, 6].flatMap((row) => results('a < b', columns, { rows: [row] }))
    t.same(oneByOne, results('a < b', columns), 'whatever rows it is batched with')
  })
}

t.test('a cell that a function left alone keeps its type', async (t) => {
  const options = [untyped('int', ['9', '', '', '']), typed('decimal', [null, '9.5', null, null]), json([0, 0, '9', 0])]
  const a = { kind: 'choice', type: 'json', picks: Uint16Array.of(0, 1, 2, 0), options }
  check(t, { a }, [
    ["a < '10'", 'T T F ?'],
    ['a IS NULL', 'F F F T'],
  ])
})

t.test('a column with a dot in its name comes before a field', async (t) => {
  check(t, { 'a.b': json([{ c: 1 }]), a: json([{ b: { c: 2 }, x: 3, X: 4 }]) }, [
    ['a.b.c', '1'],
    ['a.X', '4'],
    ['a.constructor', '?'],
  ])
})

t.test('a parameter with a type is a value of that type', async (t) => {
  const params = {
    min: { value: '10', type: 'int' },
    ids: { value: ['9', '11'], type: 'int' },
    bad: { value: 'x', type: 'date' },
  }
  check(
    t,
    sheet,
    [
      ['n = :min', 'F T ?'],
      ['n IN :ids', 'T F ?'],
    ],
    { params },
  )
  t.throws(() => results('day > :bad', sheet, { params }), /parameter :bad: "x" is not a date/)
})
