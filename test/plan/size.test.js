import { flow } from 'millrace'
import t from 'tap'
import { failureOf } from '../support/flows.js'

const steps = [(rows) => rows.filter('n >= 0'), (rows) => rows.derive({ n: 'n + 1' }), (rows) => rows.map((row) => row)]

/** The source and the sink count too. */
function lineOf(stages, step) {
  let rows = flow().from([{ n: 0 }])
  for (let count = 2; count < stages; count++) rows = step(rows)
  return rows
}

t.test('a line of 500 stages runs, and a longer one is refused', async (t) => {
  const results = await Promise.all(steps.map((step) => lineOf(500, step).toArray()))
  t.same(results.flat(), [{ n: 0 }, { n: 498 }, { n: 0 }])
  const refusal = { name: 'FlowError', message: /more than 500 stages in a line/ }
  t.match(await failureOf(lineOf(501, steps[0]).toArray()), refusal)
  t.match(await failureOf(lineOf(501, steps[0]).to('discard').run()), refusal)
})

t.test('a flow of more than 5,000 stages is refused', async (t) => {
  const built = flow()
  const rows = built.from([{ n: 0 }])
  for (let count = 0; count < 5000; count++) rows.to('discard', { id: `sink${count}` })
  t.match(await failureOf(built.run()), { name: 'FlowError', message: /more than 5000 stages/ })
})
