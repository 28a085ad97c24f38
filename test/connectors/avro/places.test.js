import { readFileSync } from 'node:fs'
import { flow, load } from 'millrace'
import t from 'tap'
import { workspace } from '../../support/workspace.js'

const state = { type: 'enum', name: 'State', symbols: ['OPEN', 'SHUT'] }
const recordOf = (...fields) => ({ type: 'record', name: 'Door', fields })
const schema = recordOf({ name: 'state', type: state })

t.test('a sink’s schema path starts from the job’s folder', async (t) => {
  const files = workspace(t, {
    'in.csv': 'state\nOPEN\n',
    'door.avsc': JSON.stringify(schema),
    'job.yaml': 'flow:\n  - from: in.csv\n  - to: out.avro\n    schema: door.avsc\n',
  })
  await (await load(files.path('job.yaml'))).run()
  t.match(readFileSync(files.path('out.avro'), 'latin1'), /"symbols"/)
})

t.test('a glob keeps the schema that its files share, and makes room for nulls where they differ', async (t) => {
  const files = workspace(t)
  const write = (name, row, schema) => flow().from([row]).to(files.path(name), { schema }).run()
  const copied = async (output) => {
    await flow().from(files.path('in/*.avro')).to(files.path(output)).run()
    return flow().from(files.path(output)).toArray()
  }
  await write('in/a.avro', { state: 'OPEN' }, schema)
  await write('in/b.avro', { state: 'SHUT' }, schema)
  t.same(await copied('same.avro'), [{ state: 'OPEN' }, { state: 'SHUT' }])
  t.match(readFileSync(files.path('same.avro'), 'latin1'), /"symbols"/)

  await write('in/c.avro', { id: 1 }, recordOf({ name: 'id', type: 'int' }))
  t.same(await copied('mixed.avro'), [
    { state: 'OPEN', id: null },
    { state: 'SHUT', id: null },
    { state: null, id: 1 },
  ])
})
