import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { flow } from 'millrace'
import t from 'tap'
import { parseJson } from '../../../dist/lib/data/json.js'
import { jars, java, maven } from '../../support/maven.js'
import { needs } from '../../support/needs.js'
import { workspace } from '../../support/workspace.js'
import { logical, record } from './support.js'

const artifacts = [
  'org.apache.avro:avro:1.12.1',
  'org.xerial.snappy:snappy-java:1.1.10.8',
  'com.github.luben:zstd-jni:1.5.7-4',
  'org.slf4j:slf4j-nop:2.0.17',
]
const codecs = ['null', 'deflate', 'snappy', 'zstandard']
const uuid = '0826cc06-d2e3-4599-b4ad-af5fa6905cdb'
const moment = '1969-12-31T23:59:58.123'

/** For each field: its type, a value as Millrace shows it, and as Java does where that differs. */
const fields = {
  low: ['long', -(2n ** 63n)],
  odd: ['long', -4503599627370497],
  single: ['float', 1.25],
  text: ['string', 'Zoë said "😀",\nthen left'],
  bytes: ['bytes', Buffer.from([0, 255]), 'AP8='],
  price: [logical('bytes', 'decimal', { precision: 9, scale: 2 }), '-1.28'],
  huge: [logical('fixed', 'decimal', { name: 'Huge', size: 16, precision: 38, scale: 4 }), `-${'9'.repeat(34)}.0001`],
  day: [logical('int', 'date'), '0001-01-01'],
  clock: [logical('long', 'time-micros'), '23:59:59.000001'],
  millis: [logical('long', 'timestamp-millis'), new Date(`${moment}Z`), `${moment}Z`],
  local: [logical('long', 'local-timestamp-micros'), new Date(`${moment}Z`), moment],
  nanos: [logical('long', 'timestamp-nanos'), '2024-02-29T01:02:03.123456789Z'],
  id: [logical('fixed', 'uuid', { name: 'Id', size: 16 }), uuid],
  suit: [['null', { type: 'enum', name: 'Suit', symbols: ['CLUBS', 'HEARTS'] }], 'HEARTS'],
  either: [{ type: 'array', items: ['null', 'long', 'string'] }, [2n ** 60n, 'x', null]],
  nested: [
    { type: 'map', values: record({ at: logical('long', 'timestamp-micros') }, 'At') },
    { a: { at: `${moment}456Z` } },
  ],
}
const column = (pick) => Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, pick(each)]))
const times = (row) => Array.from({ length: 50 }, () => row)

t.test("Apache's Java library and Millrace read each other's files", async (t) => {
  if (!needs(t, java, maven)) return
  const csv =
    'Order Id,zip,total,day,at,paid\n9007199254740993,01234,1.50,2024-02-29,2024-02-29T10:00:00.000001Z,true\n2,,,,,\n'
  const { path } = workspace(t, { 'in.csv': csv })
  const [schema, rows] = [record(column(([type]) => type)), times(column(([, value]) => value))]
  for (const codec of codecs)
    await flow()
      .from(rows)
      .to(path(`${codec}.avro`), { schema, codec })
      .run()
  await flow().from(path('in.csv')).to(path('derived.avro')).run()
  await flow().from(path('in.csv')).filter('zip = 5').to(path('empty.avro')).run()
  await flow().from(path('null.avro')).derive({ twice: 'price * 2' }).to(path('wider.avro')).run()

  const files = [...codecs, 'derived', 'empty', 'wider'].map((name) => path(`${name}.avro`))
  const program = fileURLToPath(new URL('Apache.java', import.meta.url))
  const printed = execFileSync('java', ['-cp', await jars('avro', artifacts), program, ...files], { encoding: 'utf8' })
  const seen = printed.trim().split('\n').map(parseJson)
  const inJava = column(([, value, own = value]) => own)

  for (const [i, codec] of codecs.entries()) {
    t.strictSame(seen[i], times(inJava), `Java reads ${codec}`)
    const written = await flow()
      .from(path(`null.avro.${codec}`), { format: 'avro' })
      .toArray()
    t.strictSame(written, rows, `Millrace reads ${codec}`)
  }
  t.strictSame(seen[4], [
    {
      Order_Id: 9007199254740993n,
      zip: '01234',
      total: '1.50',
      day: '2024-02-29',
      at: '2024-02-29T10:00:00.000001Z',
      paid: true,
    },
    { Order_Id: 2, zip: null, total: null, day: null, at: null, paid: null },
  ])
  t.strictSame(seen[5], [])
  t.match(seen[6], times({ ...inJava, twice: /^-2\.560*$/ }))
  await t.rejects(flow().from(path('null.avro.bzip2'), { format: 'avro' }).toArray(), /unknown Avro codec "bzip2"/)
})
