import { defineOperator } from '../lib/component/operator.js'
import { Unshared } from './lookup/unshared.js'
import { check, checkedSchema } from './rules/check.js'
import { compileRuleSet } from './rules/compile.js'
import { detailsSchema } from './rules/details.js'
import { Findings } from './rules/findings.js'
import { loadRuleSet } from './rules/load.js'
import { rulesOptions } from './rules/options.js'
import { Watched } from './rules/watched.js'

/** Details multiply a batch by the number of rules, and only the main thread can wait for the stages below. */
const MOST_RULES_DETAILED_AT_ONCE = 32

export const rules = defineOperator({
  verb: 'rules',
  summary:
    'Checks rows against a rule set. Those in which a group failed go to reject, and details tells of each rule.',
  options: rulesOptions,
  expressions: ['asOf', 'rules.groups'],
  ports: () => ['out', 'reject', 'details'],
  async prepare(options, host) {
    const loaded = await loadRuleSet(options, host)
    return { set: loaded.set, origin: new Unshared({ loaded, host }) }
  },
  bind(options, input, { set, origin: { value: origin } }) {
    // Only the main thread knows where the rules stand, and it has met every fault before a worker binds.
    const found = origin?.loaded.findings
    const findings = new Findings(found?.locate ?? (() => ({})), found?.faults.slice())
    const compiled = compileRuleSet(set, options.asOf, input, findings)
    findings.throwAny()

    const checked = checkedSchema(compiled)
    const schemas = { out: checked, reject: checked, details: detailsSchema(input.schema) }
    const wantsDetails = input.isAttached('details')
    const mayChange = input.endless && options.refresh && origin?.loaded.stamp !== undefined
    const watched = mayChange ? new Watched(compiled, origin.loaded, options, input, origin.host) : undefined
    if (!watched && (!wantsDetails || compiled.ruleCount <= MOST_RULES_DETAILED_AT_ONCE)) {
      return {
        parallel: true,
        schemas,
        push(batch, out) {
          for (const details of check(compiled, batch, out, wantsDetails)) out.emit('details', details)
        },
      }
    }
    return {
      schemas,
      async push(batch, out) {
        const admitted = watched?.admit(batch) ?? batch
        for (const details of check(watched?.current ?? compiled, admitted, out, wantsDetails)) {
          out.emit('details', details)
          await out.ready()
        }
      },
      flush: (why) => (why === 'checkpoint' ? watched?.refresh() : undefined),
    }
  },
})
