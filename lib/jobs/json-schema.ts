import { type core, type ZodObject, z } from 'zod'
import { Parts } from '../plan/parts.js'
import type { Component, Described } from '../plan/spec.js'
import { jobOptions, stepOptions } from './options.js'
import { type AnyFormat, schemasOfFormat, schemasOfPart } from './part-options.js'
import { stepKinds } from './step-kinds.js'
import { taskEntries } from './tasks.js'

export type JsonSchema = core.JSONSchema.JSONSchema

/** The options of a part, with its summary as their description. */
export type OptionsSchema = JsonSchema & { properties: Record<string, JsonSchema> }

export interface PartSchemas {
  verbs: Record<string, OptionsSchema>
  sources: Record<string, OptionsSchema>
  sinks: Record<string, OptionsSchema>
  formats: Record<string, { reading: OptionsSchema; writing: OptionsSchema }>
  recordFormats: Record<string, { reading: OptionsSchema; writing: OptionsSchema }>
}

/** What has no file form, such as a function, comes out as the empty schema. */
export function schemaOf(description: string, ...schemas: ZodObject[]): OptionsSchema {
  const options = schemas.reduce((all, each) => all.extend(each.shape))
  const { $schema: _, ...schema } = z.toJSONSchema(options, { io: 'input', unrepresentable: 'any', target: 'draft-7' })
  return { properties: {}, ...schema, description } as OptionsSchema
}

/** The options of every part that a flow can name, from the schemas that validate them. */
export async function partSchemas(use?: Described['use']): Promise<PartSchemas> {
  const parts = new Parts(use)
  const [operators, sources, sinks, formats, recordFormats] = await Promise.all([
    parts.all('operator'),
    parts.all('source'),
    parts.all('sink'),
    parts.all('format'),
    parts.all('recordFormat'),
  ])
  const each = <Part, T>(named: [string, Part][], describe: (part: Part) => T) =>
    Object.fromEntries(named.map(([name, part]) => [name, describe(part)]))
  const ofPart = (part: Exclude<Component, AnyFormat>) => schemaOf(part.summary, ...schemasOfPart(z, part))
  function ofFormat(format: AnyFormat) {
    const { reading, writing } = schemasOfFormat(z, format)
    return { reading: schemaOf(format.summary, ...reading), writing: schemaOf(format.summary, ...writing) }
  }
  return {
    verbs: each(operators, ofPart),
    sources: each(sources, ofPart),
    sinks: each(sinks, ofPart),
    formats: each(formats, ofFormat),
    recordFormats: each(recordFormats, ofFormat),
  }
}

/** A location tells its connector only when the job runs, so an end of a flow may have the options of any. */
function anyEnd(verb: string, description: string, schemas: OptionsSchema[]): OptionsSchema {
  const forms = new Map<string, JsonSchema[]>()
  for (const [name, form] of schemas.flatMap(({ properties }) => Object.entries(properties))) {
    const known = forms.get(name) ?? []
    if (!known.some((each) => JSON.stringify(each) === JSON.stringify(form))) forms.set(name, [...known, form])
  }
  const merged = Array.from(forms, ([name, anyOf]) => [name, { description: anyOf[0].description, anyOf }])
  return { description, properties: { ...Object.fromEntries(merged), [verb]: { type: 'string' } } }
}

/** Any option may be given as a `${…}`, whatever its type. */
function orReference(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(orReference)
  if (typeof schema !== 'object' || schema === null) return schema
  const inner = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, orReference(value)]))
  if (typeof inner.type !== 'string') return inner
  return { description: inner.description, anyOf: [inner, { $ref: '#/definitions/reference' }] }
}

/** An item that is told by which key of `kinds` it has. One with none may be the user's own. */
function itemOf(kinds: Record<string, OptionsSchema>, common: Record<string, JsonSchema>): JsonSchema {
  const allowed = Object.fromEntries(Object.keys(common).map((name) => [name, true]))
  const keys = Object.entries(kinds).map(([key, { description }]) => [key, { description }])
  const forms = Object.entries(kinds).map(([key, { properties, additionalProperties }]) => ({
    if: { not: { required: [key] } },
    else: { properties: { ...Object(orReference(properties)), ...allowed }, additionalProperties },
  }))
  return { type: 'object', properties: { ...common, ...Object.fromEntries(keys) }, allOf: forms }
}

const everyStage: Record<string, JsonSchema> = {
  id: { type: ['string', 'integer'], description: 'Names the stage in inputs, reports and metrics.' },
  input: { description: 'What it reads: <id>, <id>.<port>, or a list of them. The default is the stage above.' },
  label: { type: 'string', description: 'Its name on a drawing.' },
  position: { description: 'Its place on a drawing, as { x, y }.' },
}

const FLOW = '#/definitions/flow'

/** Unlike a stage, a step has exactly one of the known kinds. */
function stepSchema(): JsonSchema {
  const kinds = Object.entries(stepKinds).map(
    ([name, kind]) => [name, schemaOf(kind.summary, kind.options(z))] as const,
  )
  const forms = Object.fromEntries(kinds)
  forms.flow.properties.flow = { description: forms.flow.properties.flow.description, allOf: [{ $ref: FLOW }] }
  const { retry, timeout, ...outline } = schemaOf('', stepOptions(z)).properties
  return {
    ...itemOf(forms, { ...outline, ...Object(orReference({ retry, timeout })) }),
    oneOf: kinds.map(([, { required }]) => ({ required })),
  }
}

function taskSchema(): JsonSchema {
  const { module, command } = taskEntries(z)
  const entries = [schemaOf('A module.', module), schemaOf('A command.', command)]
  return {
    anyOf: [
      { type: 'string', description: 'The path of a module.' },
      ...entries.map((each) => Object(orReference(each))),
    ],
  }
}

/** The JSON Schema of job files, for completion in editors. */
export async function jobSchema(): Promise<JsonSchema> {
  const { verbs, sources, sinks, formats, recordFormats } = await partSchemas()
  const allFormats = [...Object.values(formats), ...Object.values(recordFormats)]
  const from = anyEnd('from', 'Reads a location.', [...Object.values(sources), ...allFormats.map((f) => f.reading)])
  const to = anyEnd('to', 'Writes to a location.', [...Object.values(sinks), ...allFormats.map((f) => f.writing)])
  const job = schemaOf('A Millrace job', jobOptions(z))
  const { flow, steps, tasks }: Record<string, JsonSchema> = job.properties
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...job,
    properties: {
      ...job.properties,
      flow: { description: flow.description, allOf: [{ $ref: FLOW }] },
      steps: { ...steps, items: { $ref: '#/definitions/step' } },
      tasks: { ...tasks, additionalProperties: { $ref: '#/definitions/task' } },
    },
    oneOf: [{ required: ['flow'] }, { required: ['steps'] }],
    definitions: {
      flow: { type: 'array', items: itemOf({ from, to, ...verbs }, everyStage) },
      step: stepSchema(),
      task: taskSchema(),
      reference: { type: 'string', pattern: '\\$\\{' },
    },
  }
}
