import { defineOperator, type Output } from '../lib/component/operator.js'
import type { Batch } from '../lib/data/batch.js'
import { Enricher, enrichedSchema } from './lookup/enrich.js'
import { lookupOptions } from './lookup/options.js'
import { prepare } from './lookup/prepare.js'
import { Probe } from './lookup/probe.js'
import { type IndexData, RowIndex } from './lookup/row-index.js'

export const lookup = defineOperator({
  verb: 'lookup',
  summary: 'Adds columns from the row of a reference that has the same key.',
  takesLocation: true,
  options: lookupOptions,
  ports: () => ['out', 'reject'],
  prepare,
  bind(options, input, prepared) {
    const { layout, notations } = prepared
    const schemas = { out: enrichedSchema(input, layout) }
    const probe = new Probe(options, layout, input, prepared)
    const enricher = new Enricher(options, layout, probe, notations)
    const ask = (batch: Batch, out: Output) => probe.ask(enricher.withoutClashes(batch, out), out)
    const supply = prepared.consult.value?.(probe.matching, input) ?? (prepared.fixed as IndexData)

    if ('indexFor' in supply) {
      return {
        schemas,
        async push(batch, out) {
          const question = ask(batch, out)
          for (const enriched of enricher.enrich(batch, question, await supply.indexFor(question, out), out)) {
            out.emit('out', enriched)
            await out.ready()
          }
        },
        flush: (why) => supply.check?.(why),
      }
    }
    prepared.fixed = supply
    const index = new RowIndex(supply)
    return {
      parallel: true,
      schemas,
      push(batch, out) {
        for (const enriched of enricher.enrich(batch, ask(batch, out), index, out)) out.emit('out', enriched)
      },
    }
  },
})
