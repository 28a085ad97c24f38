import { randomUUID } from 'node:crypto'
import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { duration, type Parsed, type Zod } from '../../lib/component/options.js'
import { defineSink, type Writer } from '../../lib/component/sink.js'
import { openProducer } from './client/producer.js'
import type { Producer } from './client/types.js'
import { connect } from './connect.js'
import { optionsInLocation, parseLocation } from './location.js'
import { sharedOptions } from './options.js'
import { type Destination, FACT, newFacts, unpackBatches } from './outgoing.js'
import { ignoreLoss, SharedTransaction } from './transaction.js'

function sinkOptions(z: Zod) {
  const count = z.int().min(1).optional()
  return sharedOptions(z).extend({
    to: z.string(),
    subject: z.string().optional().describe('In the schema registry. The default is <topic>-value.'),
    register: z
      .boolean()
      .default(false)
      .describe('Registers the schema, or with none given, one derived from the columns.'),
    create: z
      .strictObject({ partitions: count, replicas: count })
      .optional()
      .describe('Creates the topic if it is missing.'),
    transactionalId: z
      .string()
      .optional()
      .describe("What the ids of exactly-once producers start with; the flow's name by default."),
    transactionTimeout: duration(z)
      .optional()
      .describe("When a dead member's transaction is ended. The default is 10s."),
  })
}

type Options = Parsed<ReturnType<typeof sinkOptions>>

/** What `prepare` has opened. It stays on the main thread, while its destination goes to every encoder. */
interface Opened {
  producer: Producer
  transaction: SharedTransaction | undefined
  topic: string
  /** Registers the given schema, if the sink is to. */
  publish?(): Promise<unknown>
}

const opened = new WeakMap<Destination, Opened>()

async function producerFor(brokers: string[], options: Options, host: Host): Promise<Producer> {
  const transaction = SharedTransaction.of(host)
  const transactionalId =
    transaction && SharedTransaction.idFor(options.transactionalId ?? host.flow.name ?? 'millrace')
  const { transactionTimeout } = options
  const own = await connect(brokers, options, host, (cluster) =>
    openProducer({ ...cluster, transactionalId, transactionTimeout }),
  )
  if (host.signal.aborted) await own.close()
  return transaction ? transaction.join(own, options) : host.share(`kafka producer ${randomUUID()}`, () => own)
}

export const kafkaSink = defineSink({
  name: 'kafka',
  summary: 'Writes to a topic: kafka://host:9092,host2:9092/topic.',
  carries: 'records',
  exactlyOnce: true,
  expressions: ['key', 'headers'],
  optionsIn: optionsInLocation('to'),
  options: sinkOptions,

  async prepare(options, host): Promise<Destination> {
    const { brokers, topics } = parseLocation(options.to, options.topic)
    const [topic] = topics
    if (topics.length !== 1 || topic.includes('*')) throw new Fault('a sink writes to one topic', { hint: 'Name it.' })
    const producer = await producerFor(brokers, options, host)
    if (!options.create) await producer.topic(topic)
    const facts = newFacts()
    const { destination, publish }: { destination: Destination } & Partial<Opened> =
      options.format === 'avro'
        ? await (await import('./avro-writing.js')).avroDestination(
            options,
            options.subject ?? `${topic}-value`,
            facts,
            host,
          )
        : { destination: { facts } }
    opened.set(destination, { producer, transaction: SharedTransaction.of(host), topic, publish })
    return destination
  },

  async open({ create }, { prepared }): Promise<Writer<Uint8Array[]>> {
    const { facts } = prepared as Destination
    const { producer, transaction, topic, publish } = opened.get(prepared as Destination) as Opened
    const current = await producer.topic(topic, create)
    await publish?.()
    function refresh() {
      facts[FACT.partitions] = current.partitions
      facts[FACT.maxBatchBytes] = current.maxBatchBytes
    }
    refresh()
    return {
      live: true,
      write: (pieces) => (transaction ?? producer).send(topic, unpackBatches(pieces)),
      async prepare() {
        await producer.flush().catch(ignoreLoss)
        refresh()
      },
    }
  },
})
