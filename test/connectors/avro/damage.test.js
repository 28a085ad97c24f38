import assert from 'node:assert/strict'
import { deflateRawSync } from 'node:zlib'
import fc from 'fast-check'
import t from 'tap'
import { snappy, zstd } from '../../../dist/connectors/compression.js'
import { property } from '../../data/property.js'
import { cli, workspace } from '../../support/workspace.js'
import { tables } from './arbitraries.js'
import { block, container, fromAvro, gathering, header, long, record, sized, toBytes } from './support.js'

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))
const numbers = record({ a: 'int' })
const good = block(2, [2, 4])
const one = (type, ...datum) => join(header(record({ a: type })), block(1, join(...datum)))
const packed = (codec, bytes) => join(header(numbers, codec), block(1, bytes))
const zeros = Buffer.alloc(70 << 20)

const list = record({ next: ['null', 'Thing'] })
const nested = `${'{"type":"array","items":'.repeat(50_000)}"int"${'}'.repeat(50_000)}`

/** Each level holds the one below it twice, and the whole takes no bytes. */
let doubling = record({ a: 'null' }, 'T0')
for (let n = 1; n < 60; n++) doubling = record({ a: doubling, b: `T${n - 1}` }, `T${n}`)

const cases = {
  empty: [join(), /: the file ends inside its Avro header/],
  csv: [join('id,name\n1,x\n'), /: this is not an Avro container/],
  'cut header': [header(numbers).subarray(0, -1), /: the file ends inside its Avro header/],
  'cut block': [join(header(numbers), good, good.subarray(0, -1)), /:3: the file ends inside a block/],
  'wrong marker': [join(header(numbers), good, good.subarray(0, -1), 'x', good), /:3: .*the file's marker/],
  'too few records': [join(header(numbers), good, block(3, [2, 4])), /:5: .*past the end/],
  'too many records': [join(header(numbers), good, block(1, [2, 4])), /:3: .*left after the last field/],
  'negative count': [join(header(numbers), block(-1, [2])), /:1: .*negative/],
  'unknown codec': [header(numbers, 'xz'), /: unknown Avro codec "xz"/],
  'bad schema': [header('{"type":'), /: the Avro schema is not valid/],
  'bad deflate': [packed('deflate', [255, 255]), /:1: .*deflate block cannot be expanded/],
  'bad checksum': [packed('snappy', join(snappy.compress(join([2])), [0, 0, 0, 0])), /:1: .*checksum is wrong/],
  'bad union': [one(['null', 'int'], [4]), /:1: .*2 is no member/],
  'bad boolean': [one('boolean', [2]), /:1: .*not a boolean/],
  'long int': [one('int', long(2 ** 31)), /:1: .*too large for an int/],
  'endless long': [one('long', Buffer.alloc(11, 255)), /:1: .*more than 64 bits/],
  'false string length': [one('string', long(2 ** 40)), /:1: .*past the end/],
  'false array count': [one({ type: 'array', items: 'null' }, long(2 ** 30), [0]), /:1: .*bytes of memory/],
  'false block count': [join(header(record({})), block(2 ** 40, [])), /:1: .*bytes of memory/],
  'false block length': [join(header(numbers), long(1), long(2 ** 40)), /:1: a block of records is longer than/],
  'false header length': [
    join('Obj\x01', long(1), sized('k'), long(2 ** 40), zeros.subarray(0, 17 << 20)),
    /header is longer/,
  ],
  'deflate bomb': [packed('deflate', deflateRawSync(zeros, { level: 1 })), /:1: a block of records is longer than/],
  'zstandard bomb': [packed('zstandard', zstd.compress(zeros)), /:1: a block of records is longer than/],
  'snappy bomb': [packed('snappy', [255, 255, 255, 255, 15, 0, 0, 0, 0]), /:1: a block of records is longer than/],
  'deep value': [join(header(list), block(1, join(Buffer.alloc(100_000, 2), [0]))), /:1: .*more than 200 levels/],
  'deep schema': [header(nested), /: the Avro schema is not valid: it nests more than 200/],
  'doubling schema': [join(header(doubling), block(1, [])), /:1: .*bytes of memory/],
}

for (const [name, [bytes, message]] of Object.entries(cases)) {
  t.test(name, async (t) => {
    const { node, list } = workspace(t, { 'in.avro': bytes })
    const { stderr, status } = await node(['--max-old-space-size=100', cli, 'convert', 'in.avro', 'out.csv'])
    t.match(stderr, new RegExp(`in\\.avro.*?${message.source}`))
    t.ok(status === 1 || status === 2)
    t.strictSame(list(), ['in.avro'])
  })
}

t.test('a file cut anywhere but between blocks is refused', async (t) => {
  const [head, file] = [header(numbers), join(header(numbers), good, good)]
  const accepted = []
  for (let length = 0; length <= file.length; length++) {
    const rows = await fromAvro(file.subarray(0, length))
      .toArray()
      .catch(() => undefined)
    if (rows) accepted.push([length, rows.length])
  }
  t.strictSame(
    accepted,
    [0, 1, 2].map((blocks) => [head.length + blocks * good.length, 2 * blocks]),
  )
})

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 })
const codecs = fc.constantFrom('null', 'deflate', 'snappy', 'zstandard')
const explained = /damaged|ends inside|not an Avro|not valid|unknown Avro codec|longer than|bytes of memory/

property(
  t,
  'changed bytes give every record, or a message',
  [tables, codecs, edits],
  async (table, codec, changes) => {
    const file = await toBytes(fromAvro(container(table.schema, table.stored)), { codec })
    // Most of a small file is its schema, so the changes favour its end.
    for (const [at, byte] of changes) file[file.length - 1 - (at % (at & 256 ? file.length : 80))] = byte
    const { errors, options } = gathering()
    const rows = await fromAvro(file, {}, options)
      .toArray()
      .catch((error) => assert.match(error.message, explained))
    const takesBytes = table.stored.length > 0 && !JSON.stringify(table.schema).includes('"fields":[]')
    if (rows && takesBytes) assert.equal(rows.length + errors.length, table.stored.length)
  },
  200,
)
