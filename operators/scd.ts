import { defineOperator } from '../lib/component/operator.js'
import { schemaWith } from '../lib/component/schema.js'
import { Loader, partialLoad } from './scd/loader.js'
import { scdOptions } from './scd/options.js'
import { findTarget } from './scd/target.js'
import { CHANGE, wantedOf } from './scd/wanted.js'

export const scd = defineOperator({
  verb: 'scd',
  summary: 'Keeps a slowly changing dimension in a table: overwritten, with its history, or with its previous values.',
  takesLocation: true,
  writes: true,
  options: scdOptions,
  prepare: findTarget,
  bind(options, input, target) {
    if (options.onMissing === 'close' && (input.endless || input.resumes)) throw partialLoad()
    const loader = new Loader(wantedOf(options, input, target), target)
    const { surrogateKey } = options
    const keyed = surrogateKey ? schemaWith(input.schema, { name: surrogateKey, type: 'int' }) : input.schema
    return {
      schemas: { out: schemaWith(keyed, { name: CHANGE, type: 'text' }) },
      push: (batch, out) => loader.push(batch, out),
      flush: (why, out) => loader.flush(why, out),
      forget: () => loader.forget(),
    }
  },
})
