import { Fault } from '../component/errors.js'
import type { Writing } from '../component/format.js'
import type { Column, Schema } from '../component/schema.js'
import type { LoadingSink } from '../component/sink.js'
import { ORIGINAL_MESSAGE } from '../data/messages.js'
import { consumersOf } from './graph.js'
import { askForAllFields, makeInput } from './input.js'
import { bindNode, type Node, type Wiring } from './node.js'
import type { Link } from './outline.js'
import type { Plan } from './plan.js'
import type { Setting } from './setting.js'
import { splitOf, withLinksOf } from './split/split.js'
import type { SinkStage, Stage } from './stage.js'
import { withStoredTypes } from './stored-types.js'
import { unionOf } from './union.js'

export const errorSchema: Schema = {
  columns: (['stage', 'code', 'message', 'source', 'position', 'record'] as const).map((name) => ({
    name,
    // A line number, or `partition:offset`.
    type: name === 'position' ? 'json' : 'text',
  })),
  hidden: [{ name: ORIGINAL_MESSAGE, type: 'json' }],
}

/** Stands in below a stage that could not be bound. It accepts any name, so that later faults are still found. */
const unknownSchema: Schema = { columns: [], openAt: [] }

/** What was done once, on the main thread, ahead of binding. */
export interface Preparations {
  /** What each operator's `prepare` gave. */
  shared: ReadonlyMap<string, unknown>
  /** The sources with several inputs, whose columns may differ. */
  globs: ReadonlySet<string>
}

/**
 * Resolves every name and compiles every expression, with no I/O. Where it needs to know more about a source, it
 * leaves a question in the setting's inquiry and goes on, so that the outcome only counts once none is left.
 */
export function bind(plan: Plan, prepared: Preparations, setting: Setting) {
  const nodes = new Map<string, Node>()
  const faults: Fault[] = []
  /** The columns below a faulty stage, where they do not depend on it. */
  const passedOn = new Map<string, Schema>()

  function schemaAt({ stage, port }: Link): Schema {
    if (port === 'error') return errorSchema
    const node = nodes.get(stage)
    if (!node) return passedOn.get(stage) ?? unknownSchema
    const schema = node.step?.schemas?.[port] ?? node.input
    if (node.links.length === 0 || port === 'reject') return schema
    const others = (schema.hidden ?? []).filter(({ name }) => name !== '_link')
    const links = port === 'out' ? node.links : [port]
    return { ...schema, links, hidden: [...others, { name: '_link', type: linkType(node.links) }] }
  }

  const isEndless = ({ stage }: Link) => Boolean(nodes.get(stage)?.endless && !nodes.get(stage)?.step?.bounded)

  for (const stage of plan.stages) {
    if (stage.kind === 'source' && !setting.knowledge.has(stage.id)) continue
    const { id, inputs, links } = stage
    const schemas = inputs.map(schemaAt)
    const input = inputs.length > 0 ? withLinksOf(schemas, unionOf(schemas)) : unknownSchema
    const common = {
      id,
      links,
      input,
      split: stage.kind === 'sink' ? splitOf(stage, input, plan.stages) : undefined,
      aligns: inputs.length > 1 || prepared.globs.has(id),
      endless: setting.knowledge.get(id)?.endless ?? inputs.some(isEndless),
      resumes: setting.knowledge.get(id)?.resumes ?? inputs.some((link) => nodes.get(link.stage)?.resumes),
      consumers: consumersOf(id, plan.stages),
      shared: prepared.shared.get(id),
    }
    // Its fault is known, and binding would only add a second one.
    if (stage.kind === 'operator' && !prepared.shared.has(id) && stage.definition.prepare) continue
    try {
      nodes.set(id, bindStage(stage, common, setting))
    } catch (thrown) {
      faults.push(Fault.of(thrown, id))
      const link: Column = { name: '_link', type: linkType(links) }
      if (stage.kind === 'operator' && stage.definition.keepsColumns)
        passedOn.set(id, { ...input, links, hidden: [...(input.hidden ?? []), link] })
    }
  }
  return { nodes, faults }
}

/** `_link` is a number where every link is one. */
export const linkType = (links: readonly string[]) => (links.every((link) => /^\d{1,9}$/.test(link)) ? 'int' : 'text')

type Common = Omit<Wiring, 'kind' | 'options'>

function bindStage(stage: Stage, common: Common, setting: Setting): Node {
  const { options, module } = stage
  if (stage.kind === 'sink' && stage.definition.carries === 'loads')
    return bindLoader(stage.definition, options, common, setting)
  if (stage.kind === 'sink')
    return bindSink(stage, { ...common, dropsTombstones: !stage.format?.definition.writing.tombstones }, setting)
  if (stage.kind === 'operator')
    return bindNode(
      { ...common, kind: 'operator', options, module, writes: stage.definition.writes },
      stage.definition,
      setting,
    )
  return bindNode({ ...common, kind: 'source', options: { columns: options.columns } }, undefined, setting)
}

function bindSink({ definition, format }: SinkStage, common: Common, setting: Setting): Node {
  const unencoded: Wiring = { ...common, kind: definition.carries === 'nothing' ? 'counter' : 'sink', options: {} }
  if (!format) return bindNode(unencoded, undefined, setting)

  const { input, needsRows } = columnsFor(format.definition.writing, format.options, common, setting)
  if (needsRows) return bindNode(unencoded, undefined, setting)
  const wiring: Wiring = { ...common, input, kind: 'encoder', options: format.options, module: format.module }
  const node = bindNode(wiring, format.definition, setting)
  if (node.endless && node.encoder?.tail && definition.carries === 'bytes') throw needsAnEnd(format.definition.name)
  return node
}

export const needsAnEnd = (format: string): Fault =>
  new Fault(`${format} needs an end, and a flow that is endless or resumes only adds to its output`, {
    hint: 'Write a format that can be added to, such as jsonl.',
  })

function bindLoader({ loading }: LoadingSink, options: Wiring['options'], common: Common, setting: Setting): Node {
  const wiring: Wiring = { ...common, kind: 'sink', options, dropsTombstones: !loading.tombstones(options) }
  // It could not be prepared, and binding would only add a second fault.
  if (common.shared === undefined) return bindNode(wiring, undefined, setting)
  const { input } = columnsFor(loading, options, common, setting)
  loading.bind(options, makeInput(wiring, input, setting), common.shared)
  return bindNode({ ...wiring, input }, undefined, setting)
}

/** Asks the sources for all that a sink must know of its columns. */
function columnsFor(
  writing: Pick<Writing, 'fixedColumns' | 'storedTypes'>,
  options: Wiring['options'],
  common: Common,
  setting: Setting,
) {
  const which = writing.storedTypes?.(options, common.shared)
  const input = withStoredTypes(common.input, which, setting)
  const { fixedColumns } = writing
  const isOpen =
    input.openAt && (typeof fixedColumns === 'function' ? fixedColumns(options, common.shared) : fixedColumns)
  if (isOpen) askForAllFields(input, setting, which === 'all')
  // Such a sink learns its columns or their types from its first rows, and binds its format then.
  const needsRows = isOpen || (which === 'all' && input.columns.some(({ stored }) => !stored))
  return { input, needsRows }
}
