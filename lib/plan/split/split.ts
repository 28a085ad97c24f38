import type { Schema } from '../../component/schema.js'
import type { Split } from '../../component/split.js'
import { foldName } from '../../data/names.js'
import type { SinkStage, Stage } from '../stage.js'

const namesOfLinks = (inputs: readonly Schema[]) => [...new Set(inputs.flatMap((schema) => schema.links ?? []))]

/** A union forgets what only some of its inputs know. */
export const withLinksOf = (inputs: readonly Schema[], union: Schema): Schema =>
  inputs.some((schema) => schema.links) ? { ...union, links: namesOfLinks(inputs) } : union

/** Gives nothing for a sink with one output. */
export function splitOf(sink: SinkStage, input: Schema, stages: readonly Stage[]): Split | undefined {
  const columns = sink.definition.splitting?.columns(sink.options) ?? []
  if (columns.length === 0) return undefined
  const isByLink = columns.every((name) => foldName(name) === '_link')
  const certain = (isByLink ? (input.links ?? []) : []).map((link) => columns.map(() => new TextEncoder().encode(link)))
  const neighbours = stages.flatMap(({ id, kind, verb, options: { [verb]: location } }) =>
    id !== sink.id && typeof location === 'string' ? [{ stage: id, kind, location }] : [],
  )
  return { columns, certain, neighbours }
}
