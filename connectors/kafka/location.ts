import { Fault } from '../../lib/component/errors.js'
import { optionsInQuery } from '../../lib/component/options.js'

const form = /^kafka:\/\/([^/@]+)\/([\w.*,-]+)$/

export const optionsInLocation = (verb: 'from' | 'to') =>
  optionsInQuery(verb, ['ssl', 'register', 'retryFor', 'sessionTimeout', 'transactionTimeout'])

export function parseLocation(location: string, topic?: string): { brokers: string[]; topics: string[] } {
  const [, brokers, topics] = form.exec(topic ? `${location.replace(/\/$/, '')}/${topic}` : location) ?? []
  if (brokers) return { brokers: brokers.split(','), topics: topics.split(',').filter(Boolean) }
  const hint = 'Write it as kafka://host:9092/topic. A user and password go under sasl.'
  throw new Fault('the location is not that of a topic', { hint })
}
