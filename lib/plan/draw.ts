import { isRow } from '../data/objects.js'
import { Connections } from './connections.js'
import type { Drawing, DrawnLink, DrawnNode } from './drawing.js'
import { isErrorsSink, type Outlined, outline } from './outline.js'
import { resolveParams } from './params.js'
import { Parts } from './parts.js'
import { withoutSecrets } from './secrets.js'
import type { Described, StageSpec } from './spec.js'
import { loadStage } from './stage.js'

const LONGEST_DETAIL = 300

const anyUrl = /(?<=:\/\/)[^\s']+/g

/** Cuts each URL's user, password and query, since a token may stand as the user, or under any name in the query. */
export const withoutCredentials = (text: string): string =>
  text.replace(anyUrl, (url) => url.replace(/[?#].*/, '').replace(/^[^/]*(:.*)?@/, ''))

function textOf(value: unknown): string {
  if (typeof value === 'function') return `${value.name || 'function'}()`
  if (Array.isArray(value)) return value.map((item) => textOf(item?.where ?? item)).join(', ')
  if (!isRow(value)) return String(value ?? '')
  return Object.entries(value)
    .map(([name, item]) => `${name} = ${textOf(item)}`)
    .join(', ')
}

function detailOf({ verb, options }: Outlined): string {
  const main = options[verb]
  const isLocation = ['from', 'to', 'lookup', 'rules'].includes(verb)
  if (isLocation && Array.isArray(main)) return `${main.length} rows`
  if (isLocation && main !== null && typeof main === 'object') return verb === 'rules' ? 'a rule set' : 'a stream'
  const shown = withoutCredentials(textOf(Object(withoutSecrets({ [verb]: main }))[verb]))
  return (typeof options.table === 'string' ? `${shown}, table ${options.table}` : shown)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LONGEST_DETAIL)
}

function positionOf(given: unknown): DrawnNode['position'] {
  const { x, y } = Object(given)
  return Number.isFinite(x) && Number.isFinite(y) ? { x, y } : undefined
}

/**
 * Draws a flow without opening anything. One that is unfinished, or has faulty options, is drawn too; it throws only
 * where a stage has no verb, id or input.
 */
export async function draw({ spec, use, file }: Described, params: Record<string, unknown> = {}): Promise<Drawing> {
  const { z } = await import('zod')
  const parts = new Parts(use)
  const stages = outline(spec, parts.names('operator'))
  const written = stages.flatMap(({ id, inputs }) => inputs.map(({ stage, port }) => ({ from: stage, port, to: id })))
  const links: DrawnLink[] = written.filter(({ from }) => stages.some(({ id }) => id === from))

  async function portsOf(stage: Outlined): Promise<string[]> {
    if (stage.verb === 'from' || stage.verb === 'to') return stage.verb === 'to' ? [] : ['out']
    try {
      const templateParams = file && resolveParams(spec.params ?? {}, params, true)
      const connections = new Connections(spec.connections, templateParams)
      const directory = file?.directory ?? process.cwd()
      return (await loadStage(stage, { z, parts, directory, templateParams, connections })).ports
    } catch {
      return ['out']
    }
  }

  const nodes: DrawnNode[] = []
  for (const stage of stages) {
    const { id, verb, path } = stage
    const { label, position }: StageSpec = isErrorsSink(stage) ? {} : spec.flow[path.at(-1) as number]
    const linked = links.filter(({ from }) => from === id).map(({ port }) => port)
    const ports = new Set([...(await portsOf(stage)), ...linked].filter((port) => port !== 'error')).add('error')
    const named = label === undefined ? {} : { label: String(label) }
    nodes.push({ id, verb, ...named, detail: detailOf(stage), ports: [...ports], position: positionOf(position) })
  }

  const errors = stages.find(isErrorsSink)
  for (const { id } of errors ? stages.filter((stage) => stage !== errors) : []) {
    if (links.some(({ from, port }) => from === id && port === 'error')) continue
    links.push({ from: id, port: 'error', to: (errors as Outlined).id, implied: true })
  }
  return { nodes, links }
}
