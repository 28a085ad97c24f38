import { defineFunction, defineOperator, defineSink, defineSource, objectsOf, withRows } from 'millrace'

// A source: `from: countdown:10`
export const countdown = defineSource({
  name: 'countdown',
  summary: 'Counts down from a number.',
  carries: 'rows',
  options: (z) => z.strictObject({ from: z.string().regex(/^countdown:\d+$/) }),
  open: ({ from }) => ({
    *read() {
      for (let n = Number(from.split(':')[1]); n > 0; n--) yield { objects: [{ n }] }
    },
  }),
})

// An operator: `every: 3`
export const every = defineOperator({
  verb: 'every',
  summary: 'Passes every nth row, and sends the others to reject.',
  options: (z) => z.strictObject({ every: z.int().min(1) }),
  ports: () => ['out', 'reject'],
  bind({ every }) {
    let seen = 0
    return {
      push(batch, out) {
        const onPort = (isOut) => batch.rows.filter((_, i) => ((seen + i) % every === 0) === isOut)
        out.emit('out', withRows(batch, onPort(true)))
        out.emit('reject', withRows(batch, onPort(false)))
        seen += batch.rows.length
      },
    }
  },
})

// A function: `STARS(n)` in any expression
export const stars = defineFunction({ name: 'STARS', parameters: ['int'], returns: 'text', call: (n) => '*'.repeat(n) })

// A sink: `to: screen`
export const screen = defineSink({
  name: 'screen',
  summary: 'Prints each row’s values.',
  carries: 'rows',
  options: (z) => z.strictObject({ to: z.literal('screen') }),
  open: () => ({
    write(batch) {
      for (const row of objectsOf(batch)) console.log(...Object.values(row))
    },
  }),
})
