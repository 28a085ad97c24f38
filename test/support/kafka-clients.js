// Our own clients, closed when the test ends.

import { openConsumer } from '../../dist/connectors/kafka/client/consumer.js'
import { openProducer } from '../../dist/connectors/kafka/client/producer.js'
import { build, recordsOf } from './kafka-records.js'

export async function consumerFor(t, { brokers }, options) {
  const consumer = await openConsumer({ brokers, ...options })
  t.teardown(() => consumer.close())
  return consumer
}

/** `write` takes records, and `commit` and the rest are the producer's own. */
export async function producerFor(t, { brokers }, topics, options) {
  const producer = await openProducer({ brokers, ...options })
  t.teardown(() => producer.close())
  for (const topic of topics) await producer.topic(topic)
  const write = (topic, records, limits) => producer.send(topic, build(records, limits).batches)
  return Object.assign(producer, { write })
}

/** Reads to the end, and commits as it goes. */
export async function readAll(t, kafka, options, encoding) {
  const consumer = await consumerFor(t, kafka, { stop: 'end', ...options })
  const records = []
  for await (const chunk of consumer) {
    records.push(...recordsOf(chunk, encoding))
    await consumer.commit(chunk.parts)
  }
  await consumer.close()
  return records
}

/** Runs a consumer in the background as a well-behaved caller would: it commits before it acknowledges a revoke. */
export async function follow(t, kafka, options) {
  const seen = { records: [], events: [], positions: [], assigned: [] }
  const onAssigned = (offsets) => {
    seen.assigned = offsets.map(({ partition }) => partition).sort()
  }
  const consumer = await consumerFor(t, kafka, { sessionTimeout: 3000, refreshEvery: 200, onAssigned, ...options })
  const commit = () => consumer.commit(seen.positions.splice(0))
  await consumer.start()
  async function run() {
    for await (const item of consumer) {
      if (item.kind === 'records') {
        seen.records.push(...recordsOf(item))
        seen.positions.push(...item.parts)
        continue
      }
      seen.events.push(item.kind)
      await commit()
      item.acknowledge?.()
    }
  }
  const done = run()
  async function leave() {
    consumer.stopReading()
    await done
    await commit()
    await consumer.close()
  }
  return Object.assign(seen, { consumer, commit, done, leave })
}
