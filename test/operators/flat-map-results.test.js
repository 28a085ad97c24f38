import { flow, Problem } from 'millrace'
import t from 'tap'

const numbers = Array.from({ length: 40 }, (_, n) => ({ n }))

t.test('a list or an object that the function fills again gives each row its own values', async (t) => {
  const [list, object] = [[], {}]
  const functions = {
    list: ({ n }) => Object.assign(list, [{ n }]),
    'object in a list': (row) => [Object.assign(object, row)],
    'object alone': (row) => Object.assign(object, row),
    async: async (row) => [Object.assign(object, row)],
  }
  for (const [name, make] of Object.entries(functions)) {
    t.strictSame(await flow().from(numbers).flatMap(make).toArray(), numbers, name)
  }
})

t.test('a Problem in a list fails the row that the list was made from', async (t) => {
  const errors = []
  const rows = await flow({ errors: (some) => errors.push(...some) })
    .from(numbers.slice(0, 2))
    .flatMap((row) => [row, row.n === 1 ? new Problem('odd', 'it is odd') : row])
    .toArray()
  t.strictSame(rows, [{ n: 0 }, { n: 0 }])
  t.match(errors, [{ code: 'odd', position: 2 }])
})
