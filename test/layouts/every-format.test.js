import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { workspace } from '../support/workspace.js'

const rows = Array.from({ length: 400 }, (_, n) => ({ n, group: `g${n % 40}`, price: n % 7 ? `${n}.5` : 'free' }))
const csv = ['n,group,price', ...rows.map((row) => Object.values(row).join(',')), ''].join('\n')
const priced = rows.filter(({ price }) => price !== 'free').map((row) => ({ ...row, price: Number(row.price) }))

const columns = { n: 'int', group: 'text', price: 'float' }
const layout = JSON.stringify({ fields: Object.entries(columns).map(([name, type]) => ({ name, type })) })

for (const format of ['csv', 'tsv', 'jsonl', 'json', 'avro', 'parquet', 'xlsx']) {
  t.test(`${format} gets every row that fits its declared columns, in one file or in many`, async (t) => {
    const space = workspace(t, { 'in.csv': csv, 'layout.yaml': layout })
    const sinks = { whole: { columns }, laid: { layout: space.path('layout.yaml') }, 'many-{group}': { columns } }
    for (const [name, options] of Object.entries(sinks)) {
      const errors = collect()
      const path = space.path(`${name}.${format}`)
      await flow({ errors }).from(space.path('in.csv')).to(path, options).run()
      const written = await flow().from(path.replace('{group}', '*'), { columns }).sort('n').toArray()
      t.strictSame([written, errors.rows.length], [priced, rows.length - priced.length], name)
    }
  })
}
