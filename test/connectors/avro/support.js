import { Readable, Writable } from 'node:stream'
import avsc from 'avsc'
import { flow } from 'millrace'

export const record = (fields, name = 'Thing') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => (type?.field ? { name, ...type.field } : { name, type })),
})

export const logical = (type, logicalType, more) => ({ type, logicalType, ...more })

export const typeOf = (schema) => avsc.Type.forSchema(schema, { wrapUnions: true })

/** Avro's encoding of a long, worked out here so that no test leans on the code that it checks. */
export function long(value) {
  const bytes = []
  let rest = value < 0 ? -2n * BigInt(value) - 1n : 2n * BigInt(value)
  for (; rest > 127n; rest /= 128n) bytes.push(Number(rest % 128n) + 128)
  return Buffer.from([...bytes, Number(rest)])
}

export const sized = (bytes) => Buffer.concat([long(Buffer.from(bytes).length), Buffer.from(bytes)])

export const sync = Buffer.from('0123456789abcdef')

export const header = (schema, codec = 'null') =>
  Buffer.concat([
    Buffer.from('Obj\x01'),
    long(2),
    ...['avro.schema', typeof schema === 'string' ? schema : JSON.stringify(schema), 'avro.codec', codec].map(sized),
    long(0),
    sync,
  ])

export const block = (count, bytes) => Buffer.concat([long(count), sized(bytes), sync])

/** A container of values in avsc's form, or of datums that are bytes already. */
export function container(schema, values, perBlock = 3) {
  const type = values.every(Buffer.isBuffer) ? undefined : typeOf(schema)
  const datums = values.map((value) => type?.toBuffer(value) ?? value)
  const blocks = []
  for (let at = 0; at < datums.length; at += perBlock) {
    const some = datums.slice(at, at + perBlock)
    blocks.push(block(some.length, Buffer.concat(some)))
  }
  return Buffer.concat([header(schema), ...blocks])
}

export const bytesIn = (bytes) => Readable.from([bytes], { objectMode: false })

export const fromAvro = (bytes, options, flowOptions) =>
  flow(flowOptions).from(bytesIn(bytes), { format: 'avro', ...options })

export async function toBytes(port, options, run) {
  const pieces = []
  const sink = new Writable({ write: (piece, _, done) => done(void pieces.push(Buffer.from(piece))) })
  await port.to(sink, { format: 'avro', ...options }).run(run)
  return Buffer.concat(pieces)
}

/** A container's schema, codec and values, as avsc's own stream reads them. */
export async function readWithAvsc(bytes) {
  const found = {}
  const decoder = new avsc.streams.BlockDecoder({ parseHook: typeOf })
  decoder.on('metadata', (_type, codec, { meta }) =>
    Object.assign(found, { codec, schema: JSON.parse(meta['avro.schema']) }),
  )
  const values = await decoder.end(bytes).toArray()
  return { ...found, values: structuredClone(values) }
}

/** Flow options that gather error rows, and the list that they go to. */
export function gathering() {
  const errors = []
  return { errors, options: { errors: (rows) => void errors.push(...rows) } }
}
