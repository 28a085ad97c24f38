import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numbersOf, stageOf } from '../support/flows.js'

const rows = [
  { n: 1, x: 5 },
  { n: 2, x: null },
  { n: 3, x: 50 },
  { n: 4, x: 10 },
]

async function split(condition, options, params) {
  const rejects = collect()
  const stage = flow().from(rows).filter(condition, options)
  stage.reject.to(rejects)
  return [numbersOf(await stage.toArray({ params })), numbersOf(rejects.rows)]
}

const cases = [
  ['an unknown goes to reject', 'x >= 10', {}, [3, 4], [1, 2]],
  ['and so does its negation', 'NOT x >= 10', {}, [1], [2, 3, 4]],
  ['keep: false passes all but the matches', 'x >= 10', { keep: false }, [1, 2], [3, 4]],
  ['null may rank first', 'x < 10', { nullOrder: 'first' }, [1, 2], [3, 4]],
  ['or last', 'x >= 10', { nullOrder: 'last' }, [2, 3, 4], [1]],
  ['a leading WHERE is allowed', 'where X is null', {}, [2], [1, 3, 4]],
  ['a function is judged by truthiness', (row) => row.x, {}, [1, 3, 4], [2]],
  ['an async one is awaited', async (row) => row.x > 5, { keep: false }, [1, 2], [3, 4]],
]
for (const [name, condition, options, out, reject] of cases) {
  t.test(name, async (t) => t.strictSame(await split(condition, options), [out, reject]))
}

t.test('a parameter is a value, and never code', async (t) => {
  t.strictSame(await split('x >= :least', {}, { least: 50 }), [[3], [1, 2, 4]])
  t.strictSame(await split("'a' = :word", {}, { word: "' OR '' = '" }), [[], [1, 2, 3, 4]])
})

t.test('a function cannot change the rows that pass', async (t) => {
  const meddle = (row) => Object.assign(row, { n: 0 })
  t.strictSame(await flow().from(numbered(2)).filter(meddle).toArray(), numbered(2))
})

t.test('rejects with nothing attached are dropped and counted', async (t) => {
  const report = await flow().from(rows).filter('x = 5', { id: 'five' }).to('discard').run()
  t.hasStrict(stageOf(report, 'five'), { rowsIn: 4, rowsOut: { out: 1, reject: 3, error: 0 }, dropped: { reject: 3 } })
})

for (const condition of ['6 / (n - 2) > 0', ({ n }) => 6n / BigInt(n - 2) > 0]) {
  t.test(`a row that fails a ${typeof condition} leaves by the error port alone`, async (t) => {
    const [rejects, errors] = [collect(), collect()]
    const stage = flow({ errors }).from(numbered(3)).filter(condition, { keep: false })
    stage.reject.to(rejects)
    t.strictSame(await stage.toArray(), [{ n: 1 }])
    t.strictSame(rejects.rows, [{ n: 3 }])
    t.match(errors.rows, { length: 1, 0: { position: 2, message: /division by zero/i } })
  })
}

t.test('what is not a condition is refused', async (t) => {
  t.match(await failureOf(split('1 + 1')), { name: 'FlowError' })
  t.match(await failureOf(split('x > 1', { kep: false })), { message: /unknown option kep\s+Did you mean keep\?/ })
})
