import { Fault } from '../../lib/component/errors.js'

const form = /^kafka:\/\/([^/@]+)\/([\w.*,-]+)$/

/** Options whose values are numbers or booleans when they stand in a location. */
const notText = /^(ssl|register|retryFor|sessionTimeout|transactionTimeout)$/

const secrets = /^(sasl|password|token)/

/** The options after a location's `?`, and the location without them under `verb`. */
export const optionsInLocation = (verb: 'from' | 'to') => (location: string) => {
  const [address, query] = location.split(/\?(.*)/s)
  const options = Array.from(new URLSearchParams(query), ([name, text]) => {
    if (secrets.test(name)) throw new Fault(`${name} cannot stand in a location`, { hint: 'Give sasl as an option.' })
    return [name, notText.test(name) && /^(true|false|\d+)$/.test(text) ? JSON.parse(text) : text]
  })
  return { ...Object.fromEntries(options), [verb]: address }
}

export function parseLocation(location: string): { brokers: string[]; topics: string[] } {
  const [, brokers, topics] = form.exec(location) ?? []
  if (brokers) return { brokers: brokers.split(','), topics: topics.split(',').filter(Boolean) }
  const hint = 'Write it as kafka://host:9092/topic. A user and password go under sasl.'
  throw new Fault('the location is not that of a topic', { hint })
}
