import { defineOperator } from '../lib/component/operator.js'
import { nullOrder } from '../lib/component/options.js'
import { withRows } from '../lib/data/batch.js'
import { rowsMarked } from '../lib/data/rows.js'
import { allocate } from '../lib/data/scratch.js'
import type { Rows } from '../lib/data/vector.js'

type Clause = string | { where: string; link?: string | number }

const linkOf = (clause: Clause, position: number) =>
  String((typeof clause === 'object' ? clause.link : null) ?? position)

/** In link order: numbers ascending, then names as they first appear. */
const linksOf = (clauses: Clause[]) => {
  const rank = (link: string) => (/^\d+$/.test(link) ? Number(link) : Number.MAX_VALUE)
  return [...new Set(clauses.map(linkOf))].sort((a, b) => rank(a) - rank(b))
}

function mark(marks: Uint8Array, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) marks[rows[i]] = 1
}

export const route = defineOperator({
  verb: 'route',
  summary: 'Sends each row down every link whose condition it meets, and to reject if it meets none.',
  options(z) {
    const name = z
      .string()
      .regex(/^(?!(out|reject|error|0\d+)$)[\p{L}\p{N}_-]+$/u, 'expected a name other than a port’s, or a plain number')
    const link = z.union([z.int().min(0), name], 'expected a number from 0, or a name other than out, reject or error')
    // YAML makes a boolean of the TRUE in a last clause that takes all other rows.
    const where = z.union([z.string(), z.boolean().transform(String)], 'expected a condition')
    const inFull = z.strictObject({ where, link: link.optional() })
    const clause = z.union([where, inFull], 'expected a condition, or where and link')
    return z.strictObject({
      route: z
        .array(clause)
        .min(1)
        .describe('Conditions, or { where, link }. A link defaults to the position, from 0.'),
      once: z.boolean().default(false).describe('Sends a row only down the link of the first condition that it meets.'),
      nullOrder: nullOrder(z),
    })
  },
  expressions: ['route'],
  keepsColumns: true,
  ports: () => ['out', 'reject'],
  links: ({ route }) => linksOf(route),
  bind({ route, once, nullOrder }, input) {
    const links = linksOf(route)
    const clauses = route.map((clause, position) => ({
      link: links.indexOf(linkOf(clause, position)),
      test: input.compileCondition(typeof clause === 'string' ? clause : clause.where, { nullOrder }),
    }))
    return {
      parallel: true,
      push(batch, out) {
        const [routed, ...onLink] = [0, ...links].map(() => allocate(Uint8Array, batch.size).fill(0))
        let open = batch
        for (const { link, test } of clauses) {
          const { met, unmet } = test(open, out.fail)
          mark(routed, met)
          mark(onLink[link], met)
          if (once) open = withRows(batch, unmet)
        }
        for (const [index, link] of links.entries()) {
          out.emit(link, withRows(batch, rowsMarked(batch.rows, onLink[index], 1)))
        }
        out.emit('reject', withRows(batch, rowsMarked(batch.rows, routed, 0)))
      },
    }
  },
})
