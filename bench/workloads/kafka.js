import { flow } from 'millrace'
import { startRegistry } from '../../test/support/kafka.js'
import { job, script } from '../harness/contenders.js'
import { cached, orderColumns, orderMaker, where, writeLines } from '../harness/inputs.js'
import { startRig } from '../kafka/rig.js'

const numeric = new Set(['order_id', 'customer_id', 'total', 'discount'])

/** Orders as `JSON.stringify` writes them, so that every contender's output has the same bytes. */
function orders(count, padding = 0) {
  const order = orderMaker()
  const more = padding > 0 ? { remarks: 'to be packed with care, '.repeat(padding / 24) } : {}
  const fields = (id) =>
    order(id).map((cell, i) => [orderColumns[i], numeric.has(orderColumns[i]) ? Number(cell) : cell])
  const line = (id) => `${JSON.stringify({ ...Object.fromEntries(fields(id)), ...more })}\n`
  return cached(`records-${count}-${padding}.jsonl`, (path) => writeLines(path, '', count, line))
}

const typeOf = (name) => (name.endsWith('_id') ? 'long' : numeric.has(name) ? 'double' : 'string')
const schema = JSON.stringify({
  type: 'record',
  name: 'Order',
  fields: orderColumns.map((name) => ({ name, type: typeOf(name) })),
})

export default async function* ({ rows, isWanted }) {
  const rig = await startRig()
  const millrace =
    (input, { condition = where, delivery } = {}) =>
    (name) =>
      job({ name, delivery }, { from: rig.at(input), stop: 'end' }, { filter: condition }, { to: rig.at(name) })
  const streams = (input, { records = rows, pass = 'some', guarantee = 'at_least_once' } = {}) => ({
    'Kafka Streams, one thread': (output) => rig.javaPeer('Streams', input, output, records, pass, 1, guarantee),
    'Kafka Streams, two threads': (output) => rig.javaPeer('Streams', input, output, records, pass, 2, guarantee),
  })

  try {
    const lines = await orders(rows)
    const plain = await rig.topicOf(lines)
    yield rig.race('Kafka, a fifth passing', {
      Millrace: millrace(plain),
      ...streams(plain),
      'Java loop': (output) => rig.javaPeer('Loop', plain, output, rows),
      'kafkajs loop': (output) => rig.kafkajs(plain, output, rows, 'filter'),
    })
    yield rig.race('Kafka, all passing', {
      Millrace: millrace(plain, { condition: 'total >= 0' }),
      ...streams(plain, { pass: 'all' }),
    })
    yield rig.race('Kafka, exactly once', {
      Millrace: millrace(plain, { delivery: 'exactly-once' }),
      ...streams(plain, { guarantee: 'exactly_once_v2' }),
    })

    const shapes = [
      ['Kafka, lz4 input', rows, 0, { compression: 'lz4' }],
      ['Kafka, 100 partitions', rows, 0, { partitions: 100 }],
      ['Kafka, a thirtieth as many records of 10 KB', Math.ceil(rows / 30), 10_000, {}],
    ]
    for (const [name, records, padding, shape] of shapes.filter(([name]) => isWanted(name))) {
      const input = await rig.topicOf(await orders(records, padding), shape)
      yield rig.race(name, { Millrace: millrace(input), ...streams(input, { records }) }, shape.partitions)
      await rig.peer.deleteTopic(input)
    }

    yield rig.race('Kafka, a function on every record', {
      Millrace: (output) => script('flows/kafka-function.js', rig.address, plain, output),
      'kafkajs loop': (output) => rig.kafkajs(plain, output, rows, 'function'),
    })

    if (!isWanted('Kafka, Avro')) return
    const registry = await startRegistry()
    try {
      const values = { format: 'avro', registry: registry.url, schema }
      const input = await rig.peer.createTopic('avro', { partitions: 6 })
      await flow()
        .from(rig.at(plain), { stop: 'end' })
        .to(rig.at(input), { ...values, register: true })
        .run()
      const subject = `${input}-value`
      yield rig.race('Kafka, Avro', {
        Millrace: (name) =>
          job(
            { name },
            { from: rig.at(input), stop: 'end', ...values },
            { filter: where },
            { to: rig.at(name), ...values, subject },
          ),
        'kafkajs loop with avsc': (output) => rig.kafkajs(input, output, rows, 'avro', schema),
      })
    } finally {
      await registry.kill()
    }
  } finally {
    await rig.end()
  }
}
