import type { ZodObject } from 'zod'
import { connectorFor, formatFor, isOtherWorkbook } from '../catalog.js'
import { Fault } from '../component/errors.js'
import type { Format, RecordFormat } from '../component/format.js'
import type { Operator } from '../component/operator.js'
import type { Zod } from '../component/options.js'
import type { Sink } from '../component/sink.js'
import type { Source } from '../component/source.js'
import { suggestName } from '../data/names.js'
import type { Connections } from './connections.js'
import { isErrorsSink, type Outlined } from './outline.js'
import { fill, type Params } from './params.js'
import type { Part, Parts } from './parts.js'
import { byteSinkOptions, byteSourceOptions, errorsOptions, sourceOptions } from './stage-options.js'
import { schemaFor, validate } from './validate.js'

interface StageOf<Kind, Definition> extends Outlined, Part<Definition> {
  kind: Kind
  /** Every port, links and `error` included. */
  ports: string[]
  links: string[]
}

interface Formatted {
  /** For a connector that carries bytes or records. Its options are a part of the stage's. */
  format?: Part<Format | RecordFormat> & { options: Record<string, unknown> }
}

export type OperatorStage = StageOf<'operator', Operator>
export type SourceStage = StageOf<'source', Source> & Formatted
export type SinkStage = StageOf<'sink', Sink> & Formatted

/** A stage with its component loaded and its options validated. */
export type Stage = OperatorStage | SourceStage | SinkStage

/** Whether a stage keeps rows somewhere, so that a flow may end in it. */
export const countsAsSink = (stage: Stage): boolean =>
  stage.kind === 'sink' || (stage.kind === 'operator' && stage.definition.writes === true)

export interface Loading {
  z: Zod
  parts: Parts
  directory: string
  /** Given for a job file, whose options may refer to them. */
  templateParams: Params | undefined
  connections: Connections
}

export function loadStage(outlined: Outlined, loading: Loading): Promise<Stage> {
  if (outlined.verb === 'from') return loadEnd('source', outlined, loading)
  return outlined.verb === 'to' ? loadEnd('sink', outlined, loading) : loadOperator(outlined, loading)
}

async function loadOperator(outlined: Outlined, loading: Loading): Promise<OperatorStage> {
  const { z, parts, templateParams, connections } = loading
  const part = (await parts.load('operator', outlined.verb)) as Part<Operator>
  const operator = part.definition
  const filled = templateParams ? fill(outlined.options, templateParams, operator.expressions) : outlined.options
  const given = operator.takesLocation ? connections.resolve(filled, outlined.verb) : filled
  const schema = schemaFor(operator, () => operator.options(z))
  const options = validate(schema, given, outlined.id)
  const links = operator.links?.(options) ?? []
  const ports = [...(operator.ports?.(options) ?? ['out']), ...links, 'error']
  return { ...outlined, ...part, kind: 'operator', options, ports, links }
}

async function loadEnd(kind: 'source' | 'sink', outlined: Outlined, loading: Loading): Promise<Stage> {
  const { z, parts, templateParams, connections } = loading
  const { verb } = outlined
  const filled = (options: Record<string, unknown>, expressions?: readonly string[]) =>
    templateParams ? fill(options, templateParams, expressions) : options
  const named = filled({ [verb]: outlined.options[verb] })
  const { [verb]: location } = connections.resolve(named, verb)
  const hasFormat = (outlined.options.format ?? outlined.options.layout) !== undefined
  const name = connectorFor(kind, location, hasFormat, parts.names(kind))
  const part = await parts.load(kind, name)
  if (!part)
    throw new Fault(`no ${kind} takes ${name}: locations`, { hint: 'See "millrace list" for those there are.' })

  const { definition } = part
  // This refuses a `${…}` in a query that stands in the location.
  filled(definition.optionsIn?.(String(outlined.options[verb])) ?? {}, definition.expressions)
  const own = {
    ...connections.resolve(filled(outlined.options, definition.expressions), verb),
    ...definition.optionsIn?.(location as string),
  }
  const hasLayout = definition.carries === 'bytes' && typeof own.layout === 'string' && own.layout !== ''
  const layout = hasLayout ? await (await import('./layout.js')).loadLayout(own, kind, loading) : undefined
  const given = { ...layout?.options, ...own }
  const fileName = (definition.kind === 'source' && definition.fileName?.(given)) || location
  if (kind === 'sink' && definition.carries === 'bytes' && given.format === undefined && isOtherWorkbook(location)) {
    throw new Fault('only .xlsx workbooks can be written', { hint: 'End the name in .xlsx.', path: [verb] })
  }
  const format = await loadFormat(definition.carries, given.format, fileName, parts).catch(layout?.rethrow)
  const side = format?.definition[kind === 'source' ? 'reading' : 'writing']
  const formatSchema = side && schemaFor(side, () => side.options(z, loading.directory), loading.directory)
  const schemas: (ZodObject | undefined | false)[] = [
    schemaFor(definition, () => definition.options(z)),
    kind === 'source' && schemaFor(sourceOptions, () => sourceOptions(z)),
    format?.definition.kind === 'format' &&
      (kind === 'source'
        ? byteSourceOptions(z, format.definition)
        : schemaFor(byteSinkOptions, () => byteSinkOptions(z))),
    formatSchema,
    isErrorsSink(outlined) && errorsOptions(z),
  ]
  const shape = Object.assign({}, ...schemas.map((schema) => (schema ? schema.shape : {})))
  if (Object.keys(given).some((option) => !Object.hasOwn(shape, option))) connections.refuseNearMiss(given, verb)
  const validated = () => validate(z.strictObject(shape), given, outlined.id)
  const options: Record<string, unknown> = layout ? layout.around(validated) : validated()
  const formatOptions = Object.fromEntries(Object.keys(formatSchema?.shape ?? {}).map((key) => [key, options[key]]))
  const ports = kind === 'source' ? ['out', 'error'] : ['error']
  const formatted = format && { ...format, options: formatOptions }
  const isLaidOut = kind === 'sink' && definition.carries === 'bytes' && Object.keys(options.columns ?? {}).length > 0
  const written = formatted && isLaidOut && (await import('./laid-out.js')).laidOutPart(formatted, options)
  return { ...outlined, ...part, kind, options, ports, links: [], format: written || formatted } as Stage
}

async function loadFormat(carries: (Source | Sink)['carries'], told: unknown, location: unknown, parts: Parts) {
  if (carries !== 'bytes' && carries !== 'records') return undefined
  const kind = carries === 'bytes' ? 'format' : 'recordFormat'
  const name = String(told ?? (carries === 'bytes' ? formatFor(location) : 'json')).toLowerCase()
  const format = await parts.load(kind, name)
  if (format) return format
  const advice = suggestName(name, parts.names(kind), 'formats')
  if (told !== undefined) throw new Fault(`unknown format ${name}`, { hint: advice, path: ['format'] })
  const hint = /^(db|sqlite)3?$/.test(name)
    ? "For a SQLite database, write 'sqlite:path?table=name'."
    : `${advice} Name one with format.`
  throw new Fault(`no format has the extension .${name}`, { hint })
}
