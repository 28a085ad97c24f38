import { z } from 'zod'
import { connectorFor, formatFor } from '../../catalog.js'
import { type PartSchemas, partSchemas, schemaOf } from '../../jobs/json-schema.js'
import { Connections } from '../../plan/connections.js'
import { fill, resolveParams } from '../../plan/params.js'
import { Parts } from '../../plan/parts.js'
import { flowOptions } from '../../plan/stage-options.js'
import type { Editing, Form, Options } from '../protocol.js'
import type { Context } from '../trial.js'

const summaries = {
  from: 'Reads rows from a file, a topic or a table.',
  to: 'Writes rows to a file, a topic or a table.',
}
const location = { type: 'string', description: 'A path, a URL, or the name of a connection.' }

/** The options of a job that the page may change. The others name code, or are its stages. */
export const SETTINGS = ['name', 'params', 'connections', 'errors', 'delivery']

/** The forms of a job's stages, from the schemas that validate their options. */
export class Forms {
  private constructor(
    private readonly schemas: PartSchemas,
    private readonly parts: Parts,
  ) {}

  static async of(use: Context['use']): Promise<Forms> {
    return new Forms(await partSchemas(use), new Parts(use))
  }

  get verbs(): Editing['verbs'] {
    const operators = Object.entries(this.schemas.verbs)
      .map(([verb, { description = '' }]) => ({ verb, summary: description }))
      .sort((a, b) => a.verb.localeCompare(b.verb))
    return [{ verb: 'from', summary: summaries.from }, { verb: 'to', summary: summaries.to }, ...operators]
  }

  get settings(): Form {
    const { properties } = schemaOf('', flowOptions(z)) as Form
    const errors = {
      type: 'string',
      description: 'Where rows go that cannot be processed. Without it, one fails the run.',
    }
    const params = {
      type: 'object',
      description: 'The parameters that expressions and options refer to, with their defaults.',
    }
    const described: Record<string, Form> = { ...properties, errors, params }
    return { properties: Object.fromEntries(SETTINGS.map((name) => [name, described[name]])) }
  }

  /** The main argument of a new stage. */
  blank(verb: string): unknown {
    if (!this.verbs.some((each) => each.verb === verb)) throw new RangeError(`unknown verb ${verb}`)
    const { type } = this.schemas.verbs[verb]?.properties[verb] ?? {}
    return verb === 'profile' ? '*' : type === 'object' ? {} : type === 'array' ? [] : ''
  }

  async formOf(verb: string, options: Options, job: Context): Promise<Form> {
    if (verb === 'from' || verb === 'to') return this.endForm(verb, options, job)
    const { expressions = [], takesLocation } = (await this.parts.load('operator', verb))?.definition ?? {}
    const form = this.schemas.verbs[verb] as Form
    // A verb that takes any option hands those that it does not know to the source of its reference.
    const reference =
      takesLocation && form.additionalProperties
        ? await this.endForm('from', { ...options, from: options[verb] }, job)
        : {}
    const { from: _, ...theirs } = reference.properties ?? {}
    return withExpressions({ ...form, properties: { ...form.properties, ...theirs, ...form.properties } }, expressions)
  }

  /** The location tells the connector and the format, and so which options there are. */
  private async endForm(verb: 'from' | 'to', written: Options, job: Context): Promise<Form> {
    const { schemas, parts } = this
    const kind = verb === 'from' ? 'source' : 'sink'
    const options = resolved(written, verb, job)
    const name = connectorFor(kind, String(options[verb]), false, parts.names(kind))
    const { carries, expressions = [] } = (await parts.load(kind, name))?.definition ?? {}
    const connector = schemas[`${kind}s`][name] as Form | undefined
    const formats = carries === 'bytes' ? schemas.formats : carries === 'records' ? schemas.recordFormats : {}
    const formatName = String(options.format ?? (carries === 'bytes' ? formatFor(options[verb]) : 'json'))
    const format = formats[formatName]?.[verb === 'from' ? 'reading' : 'writing'] as Form | undefined
    const properties = { ...format?.properties, ...connector?.properties, [verb]: location }
    const choices = Object.keys(formats)
    if (choices.length > 0) Object.assign(properties, { format: { ...properties.format, enum: choices } })
    const required = [verb, ...(connector?.required ?? [])]
    return withExpressions(
      { description: connector?.description ?? summaries[verb], properties, required },
      expressions,
    )
  }
}

function resolved(options: Options, verb: string, { spec, params = {} }: Context): Options {
  try {
    const values = resolveParams(spec.params ?? {}, params, true)
    const named = fill({ [verb]: options[verb], format: options.format }, values)
    const { format, ...rest } = named
    return new Connections(spec.connections, values).resolve(format === undefined ? rest : named, verb)
  } catch {
    return options
  }
}

function withExpressions(form: Form, names: readonly string[]): Form {
  const marked = Object.entries(form.properties ?? {}).map(([name, option]) => [
    name,
    names.includes(name) ? { ...option, expression: true } : option,
  ])
  return { ...form, properties: Object.fromEntries(marked) }
}
