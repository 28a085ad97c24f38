import { defineOperator } from '../lib/component/operator.js'
import { ReturnedRows } from '../lib/component/returned-rows.js'
import { schemaAfterUserCode } from '../lib/component/schema.js'
import { snapshotting } from '../lib/component/snapshot.js'
import { bindCalls, prepareCallee } from './map/calls.js'
import { callOptions, functionOrModule } from './map/options.js'

export const map = defineOperator({
  verb: 'map',
  summary: 'Replaces each row with what a JavaScript function makes of it.',
  options: (z) =>
    z.strictObject({
      map: functionOrModule(z).describe('A plain or async function from a row to a row, or the path of its module.'),
      ...callOptions(z).shape,
    }),
  prepare: ({ map, threads }, host) => prepareCallee(map, { threads, lists: false }, host),
  bind(options, input, callee) {
    const calls = bindCalls(typeof callee === 'function' ? snapshotting(callee) : callee, options, input)
    const returned = new ReturnedRows(input.schema)
    return {
      schemas: { out: schemaAfterUserCode(input.schema, input.stage) },
      push: (batch, out) => calls(batch, out, (called) => out.emit('out', returned.toBatch(batch, called, out.fail))),
    }
  },
})
