// A hand-written eachBatch loop. Prints the seconds from its first record to the last acknowledgement.
// Usage: node kafkajs-loop.js <broker> <input> <output> <records> <filter|function|large|avro> [schema]
import avsc from 'avsc'
import { Kafka, logLevel, Partitioners } from 'kafkajs'
import { withNet } from '../flows/with-net.js'

const [broker, input, output, records, work, schema] = process.argv.slice(2)
const type = schema && avsc.Type.forSchema(JSON.parse(schema))
const FRAME_BYTES = 5

const isWanted = ({ total, region, order_dt, start_dt, end_dt }) =>
  total >= 250 && (region === 'EU' || region === 'UK') && order_dt >= start_dt && order_dt <= end_dt

/** Each gives a record's new value, or nothing. One that passes a filter goes on as the bytes that it came as. */
const newValue = {
  filter: (value) => isWanted(JSON.parse(value)) && value,
  large: (value) => JSON.parse(value).total >= 250 && value,
  function: (value) => JSON.stringify(withNet(JSON.parse(value))),
  avro: (value) => isWanted(type.decode(value, FRAME_BYTES).value) && value,
}[work]

const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING })
const consumer = kafka.consumer({ groupId: output, maxBytesPerPartition: 700_000 })
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
await Promise.all([consumer.connect(), producer.connect()])
await consumer.subscribe({ topic: input, fromBeginning: true })

let [seen, first] = [0, 0]
await consumer.run({
  partitionsConsumedConcurrently: 6,
  autoCommitInterval: 1000,
  async eachBatch({ batch }) {
    first ||= performance.now()
    const messages = []
    for (const { key, value, timestamp } of batch.messages) {
      const made = newValue(value)
      if (made) messages.push({ key, value: made, timestamp })
    }
    if (messages.length > 0) await producer.send({ topic: output, acks: -1, messages })
    seen += batch.messages.length
    if (seen < Number(records)) return
    console.log((performance.now() - first) / 1000)
    process.exit(0)
  },
})
