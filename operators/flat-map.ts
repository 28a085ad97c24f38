import { defineOperator } from '../lib/component/operator.js'
import { ReturnedRows } from '../lib/component/returned-rows.js'
import { schemaAfterUserCode } from '../lib/component/schema.js'
import { Expansion } from './flat-map/expansion.js'
import { listing } from './flat-map/listing.js'
import { bindCalls, prepareCallee } from './map/calls.js'
import { callOptions, functionOrModule } from './map/options.js'

export const flatMap = defineOperator({
  verb: 'flatMap',
  summary: 'Replaces each row with the rows that a JavaScript function makes of it: none, one or many.',
  options: (z) =>
    z.strictObject({
      flatMap: functionOrModule(z).describe('A function from a row to a list of rows, or the path of its module.'),
      ...callOptions(z).shape,
    }),
  prepare: ({ flatMap, threads }, host) => prepareCallee(flatMap, { threads, lists: true }, host),
  bind(options, input, callee) {
    const calls = bindCalls(typeof callee === 'function' ? listing(callee) : callee, options, input)
    const settings = { returned: new ReturnedRows(input.schema), timeout: options.timeout }
    return {
      schemas: { out: schemaAfterUserCode(input.schema, input.stage) },
      push: (batch, out) => calls(batch, out, (called) => new Expansion(batch, called, out, settings).emit()),
    }
  },
})
