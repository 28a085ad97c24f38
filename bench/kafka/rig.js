// One real broker for the Kafka workloads, with Kafka's own clients to fill and check its topics.
import { mkdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { startKafka } from '../../test/support/kafka.js'
import { run } from '../../test/support/kafka-programs.js'
import { inBench, script } from '../harness/contenders.js'
import { dataFolder } from '../harness/inputs.js'

export async function startRig() {
  const kafka = await startKafka(undefined, { fullSpeed: true, settings: { 'log.segment.delete.delay.ms': 0 } })
  const classes = join(dataFolder, 'classes')
  mkdirSync(classes, { recursive: true })
  const sources = ['Orders', 'Streams', 'Loop', 'Topics'].map((name) => inBench(`kafka/${name}.java`))
  await run('javac', ['-cp', kafka.classPath, '-d', classes, ...sources])

  const { address } = kafka
  const quiet = '-Dorg.slf4j.simpleLogger.defaultLogLevel=error'
  const java = (name, ...args) => [
    'java',
    '-XX:+UseParallelGC',
    quiet,
    '-cp',
    classes + delimiter + kafka.classPath,
    name,
    ...args.map(String),
  ]
  const topics = async (command, ...args) => {
    const [program, ...rest] = java('Topics', command, address, ...args)
    return (await run(program, rest)).stdout.trim()
  }

  return {
    ...kafka,
    topics,
    at: (topic) => `kafka://${address}/${topic}`,
    javaPeer: (name, ...args) => ({ command: java(name, address, ...args), selfTimed: true }),
    kafkajs: (...args) => ({ ...script('kafka/kafkajs-loop.js', address, ...args.map(String)), selfTimed: true }),

    async topicOf(lines, { partitions = 6, compression = 'none' } = {}) {
      const topic = await kafka.peer.createTopic('orders', { partitions })
      await topics('fill', topic, lines, compression)
      return topic
    },

    /** Each contender is a function of the output topic, which is new for every run and also names the group. */
    race(name, contenders, partitions = 6) {
      let output
      return {
        name,
        outputs: ['topic'],
        digest: () => topics('digest', output),
        async reset() {
          if (output) await kafka.peer.deleteTopic(output)
          output = await kafka.peer.createTopic('out', { partitions })
        },
        contenders: Object.fromEntries(Object.entries(contenders).map(([each, how]) => [each, () => how(output)])),
      }
    },
  }
}
