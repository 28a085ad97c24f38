import { defineOperator } from '../lib/component/operator.js'
import { byHash, byModulus, inTurns, toAll } from './partition/methods.js'
import { checkOptions, partitionOptions } from './partition/options.js'
import { byRanges } from './partition/ranges.js'
import { bySampledRanges } from './partition/sampled-ranges.js'

export const partition = defineOperator({
  verb: 'partition',
  summary: 'Spreads rows over numbered links: by the hash, modulus or range of a key, in turns, or to all of them.',
  options: partitionOptions,
  links: ({ count }) => Array.from({ length: count }, (_, link) => String(link)),
  bind(options, input) {
    checkOptions(options)
    const { count, bounds } = options
    const keys = (options.partition ?? []).map((name) => input.column(name))
    switch (options.method) {
      case 'hash':
        return byHash(keys, count)
      case 'modulus':
        return byModulus(keys[0], count)
      case 'range':
        return bounds ? byRanges(keys[0], bounds, input) : bySampledRanges(keys[0], count, input)
      case 'roundRobin':
        return inTurns(count)
      case 'entire':
        return toAll(count)
    }
  },
})
