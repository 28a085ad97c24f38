import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { duration, type Parsed, type Zod } from '../../lib/component/options.js'
import { messageColumns } from '../../lib/component/schema.js'
import { defineSource } from '../../lib/component/source.js'
import { convert, toJs } from '../../lib/data/convert.js'
import { Problem } from '../../lib/data/problem.js'
import { openConsumer } from './client/consumer.js'
import type { ConsumerOptions, Fetched } from './client/types.js'
import { connect } from './connect.js'
import { optionsInLocation, parseLocation } from './location.js'
import { sharedOptions } from './options.js'
import { readingOf } from './reading.js'
import { referenceFeed } from './reference-feed.js'
import { TopicFeed } from './topic-feed.js'
import { SharedTransaction } from './transaction.js'

const SAMPLE_RECORDS = 10_000

function millisecondsAt(time: unknown): number {
  const timestamp = convert(time, 'json', 'timestamp')
  return timestamp === null || timestamp instanceof Problem
    ? Number.NaN
    : (toJs(timestamp, 'timestamp') as Date).getTime()
}

function start(z: Zod) {
  const time = z.union([z.string(), z.date()]).transform(millisecondsAt).pipe(z.number())
  return z.union([z.enum(['earliest', 'latest']), z.int().min(0), time], 'expected earliest, latest or a time')
}

const sourceOptions = (z: Zod) =>
  sharedOptions(z).extend({
    from: z.string(),
    group: z.string().min(1).optional().describe("The default is the flow's name. With neither, nothing is committed."),
    start: start(z)
      .default('earliest')
      .describe('earliest, latest or a time, for a topic on which the group has no offsets.'),
    stop: z.literal('end').optional().describe('Ends the run at the offsets that the partitions had at its start.'),
    sessionTimeout: duration(z)
      .optional()
      .describe('How long a silent member keeps its partitions. The default is 30s.'),
  })

type Options = Parsed<ReturnType<typeof sourceOptions>>

async function openFeed(
  options: Options,
  settings: Partial<ConsumerOptions>,
  host: Host,
  transaction?: SharedTransaction,
) {
  const { brokers, topics } = parseLocation(options.from, options.topic)
  const { group, stop } = settings
  const consumer = await connect(brokers, options, host, (cluster) =>
    openConsumer({
      ...cluster,
      ...settings,
      topics,
      allocate: host.chunkBuffer,
      drainTimeout: host.flow.drainTimeout,
      onAssigned: (offsets) => group && host.log('info', 'reading partitions', { group, offsets }),
      onGap(gap) {
        host.log('warn', 'the log no longer holds the next offset; reading on from its oldest record', { ...gap })
        host.count('kafka_offset_gaps', gap.resumed > gap.wanted ? 'expired' : 'truncated', 1)
      },
    }),
  )
  try {
    if (transaction) transaction.clusterId = consumer.clusterId
    let sample: Promise<Fetched[]> | undefined
    const newest = () => {
      sample ??= consumer.newest(SAMPLE_RECORDS)
      return sample
    }
    const reading = await readingOf(options, newest, host)
    host.signal.throwIfAborted()
    const hidden = messageColumns(options.keyFormat)
    return new TopicFeed({
      consumer,
      reading,
      newest,
      hidden,
      endless: !stop,
      group,
      transaction,
      host,
    })
  } catch (thrown) {
    await consumer.close()
    throw thrown
  }
}

export const kafkaSource = defineSource({
  name: 'kafka',
  summary: 'Reads topics: kafka://host:9092,host2:9092/topic, with commas or * for several.',
  carries: 'records',
  exactlyOnce: true,
  optionsIn: optionsInLocation('from'),
  options: sourceOptions,
  open(options, host) {
    if (host.reference) return referenceFeed((settings) => openFeed(options, settings, host))
    // A trial reads what the topic holds now, and joins no group, whose offsets would move.
    if (host.rehearsal) {
      return openFeed(options, { start: options.start === 'latest' ? 'earliest' : options.start, stop: 'end' }, host)
    }
    const { group = host.flow.name, start, stop, sessionTimeout } = options
    const transaction = SharedTransaction.of(host)
    if (transaction && !group)
      throw new Fault('exactly-once delivery needs a group', { hint: 'Set group, or name the flow.' })
    return openFeed(options, { group, start, stop, sessionTimeout }, host, transaction)
  },
})
