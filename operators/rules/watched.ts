import { setTimeout as sleep } from 'node:timers/promises'
import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import type { Input } from '../../lib/component/operator.js'
import { type Column, namesOf } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import { namesMatching } from '../../lib/data/names.js'
import { type Notation, plainNotation } from '../../lib/data/types.js'
import type { Vector } from '../../lib/data/vector.js'
import { type CompiledSet, compileRuleSet } from './compile.js'
import { Findings } from './findings.js'
import { type Loaded, loadRuleSet, stampOf } from './load.js'
import type { Options } from './options.js'

/** Half of a rule file may well be a sound one, so a file must stand still this long before it is read. */
const SETTLING_MILLISECONDS = 200
const MOST_FIELDS = 10_000
const unsettled: Notation = { ...plainNotation, decimal: 'either' }
const RESTART = 'The stages below were set up for the old columns, so restart the flow.'

/** The rules of an endless flow, which are read again when their file has changed. */
export class Watched {
  current: CompiledSet
  private stamp: string | undefined
  /** The fields that records have brought, where the input's columns are open. */
  private readonly fields = new Set<string>()

  constructor(
    private readonly first: CompiledSet,
    private loaded: Loaded,
    private readonly options: Options,
    private readonly input: Input,
    private readonly host: Host,
  ) {
    this.current = first
    this.stamp = loaded.stamp
  }

  /** Notes a batch's fields, and gives it as the current rules are to read it. */
  admit(batch: Batch): Batch {
    if (this.input.schema.openAt && this.fields.size <= MOST_FIELDS) {
      for (const name of batch.columns.keys()) this.fields.add(name)
    }
    if (this.current === this.first) return batch
    // Only the columns that the flow read as numbers at its start had their decimal mark settled.
    const wary = (vector: Vector) =>
      vector.type === 'untyped' && 'notation' in vector && !vector.notation
        ? { ...vector, notation: unsettled }
        : vector
    return { ...batch, columns: new Map(Array.from(batch.columns, ([name, vector]) => [name, wary(vector)])) }
  }

  async refresh(): Promise<void> {
    const { options, host } = this
    const stamp = await stampOf(options, host)
    if (stamp === this.stamp) return
    await sleep(SETTLING_MILLISECONDS, undefined, { signal: host.signal })
    const loaded = await loadRuleSet(options, host).catch((thrown) => Fault.of(thrown))
    if ((await stampOf(options, host)) !== stamp) return
    this.stamp = stamp
    try {
      if (loaded instanceof Fault) throw loaded
      this.current = this.compile(loaded)
      this.loaded = loaded
      host.log('info', 'the rules were read again', { rules: this.current.ruleCount })
    } catch (thrown) {
      const first = Fault.of(thrown)
      const faults = [first, ...(first.details.others ?? [])].map(({ message, details: { excerpt, hint } }) =>
        [excerpt?.where, hint ? `${message}. ${hint}` : message].filter(Boolean).join(': '),
      )
      host.log('warn', 'the changed rules are faulty, so the old ones stay in force', { faults })
    }
  }

  private compile(loaded: Loaded): CompiledSet {
    const { findings } = loaded
    const set = compileRuleSet(loaded.set, this.options.asOf, this.input, findings)
    findings.throwAny()
    const before = new Set(this.faultsWithKnownFields(this.loaded).map(({ message }) => message))
    findings.faults.push(...this.faultsWithKnownFields(loaded).filter(({ message }) => !before.has(message)))
    const fitted = this.fitted(set, findings)
    findings.throwAny()
    return fitted
  }

  /** A misspelt field would be null in every record, and so fail them all. */
  private faultsWithKnownFields({ set, findings: { locate } }: Loaded): Fault[] {
    const { schema } = this.input
    if (!schema.openAt) return []
    const known = namesOf(schema)
    const brought = [...this.fields].filter((name) => namesMatching(name, known).length === 0)
    const columns = [...schema.columns, ...brought.map((name): Column => ({ name, type: 'json' }))]
    const findings = new Findings(locate)
    compileRuleSet(set, undefined, this.input.with({ ...schema, columns, openAt: undefined }), findings)
    return findings.faults.filter(({ message }) => message.startsWith('unknown column'))
  }

  /** The set with the columns that the first one gave. One that it no longer sets is null. */
  private fitted(set: CompiledSet, findings: Findings): CompiledSet {
    const had = new Map(this.first.schema.columns.map((column) => [column.name, column]))
    for (const { name, type } of set.schema.columns) {
      const old = had.get(name)?.type
      had.delete(name)
      if (old === type || old === 'json') continue
      const message = old ? `column ${name} would change from ${old} to ${type}` : `column ${name} would be new`
      findings.faults.push(new Fault(message, { hint: RESTART }))
    }
    return { ...set, schema: this.first.schema, unset: [...had.values()] }
  }
}
