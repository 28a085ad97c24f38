// The built-in parts, by name. Nothing is imported here: a flow loads only the modules that it names.

/** An export of a module, which any thread can load. */
export interface ModuleExport {
  url: string
  name: string
}

const part = (path: string, name: string): ModuleExport => ({
  url: new URL(`../${path}.js`, import.meta.url).href,
  name,
})

const byName = (parts: Record<string, ModuleExport>): ReadonlyMap<string, ModuleExport> =>
  new Map(Object.entries(parts))

export const catalog = {
  operator: byName({
    filter: part('operators/filter', 'filter'),
    route: part('operators/route', 'route'),
    derive: part('operators/derive', 'derive'),
    map: part('operators/map', 'map'),
  }),
  source: byName({
    file: part('connectors/file/source', 'fileSource'),
    stream: part('connectors/stream/byte-source', 'byteSource'),
    objects: part('connectors/stream/object-source', 'objectSource'),
    generate: part('connectors/generate', 'generate'),
  }),
  sink: byName({
    file: part('connectors/file/sink', 'fileSink'),
    stream: part('connectors/stream/byte-sink', 'byteSink'),
    objects: part('connectors/stream/object-sink', 'objectSink'),
    discard: part('connectors/discard', 'discard'),
  }),
  format: byName({
    csv: part('connectors/formats/csv/format', 'csv'),
    tsv: part('connectors/formats/csv/format', 'tsv'),
    jsonl: part('connectors/formats/json/format', 'jsonl'),
    json: part('connectors/formats/json/format', 'json'),
    avro: part('connectors/formats/avro/format', 'avro'),
  }),
}

export type PartKind = keyof typeof catalog

/** These take paths and JavaScript values, so a file may have one of their names. */
const unnamed = new Set(['file', 'stream', 'objects'])

/** The name of the connector for a location, among `names`, or else the scheme that no connector has. */
export function connectorFor(kind: 'source' | 'sink', location: unknown, hasFormat: boolean, names: string[]): string {
  if (typeof location !== 'string') {
    const objectMode = Object(location)[kind === 'source' ? 'readableObjectMode' : 'writableObjectMode']
    return hasFormat || objectMode === false ? 'stream' : 'objects'
  }
  if (location === '-') return 'stream'
  const [scheme] = location.split(':')
  const named = names.includes(scheme) && !unnamed.has(scheme)
  return named || /^[a-z][a-z\d+]+:\/\//i.test(location) ? scheme : 'file'
}

/** Extensions that are not the name of their format. */
const formatOfExtension = new Map(
  Object.entries({ '': 'csv', txt: 'csv', dat: 'csv', psv: 'csv', tab: 'tsv', ndjson: 'jsonl' }),
)

/** The name of the format that a location's extension stands for. */
export function formatFor(location: unknown): string {
  const name = typeof location === 'string' ? location.toLowerCase().replace(/\.gz$/, '') : ''
  const extension = /[^/\\]\.([a-z]\w*)$/.exec(name)?.[1] ?? ''
  return formatOfExtension.get(extension) ?? extension
}
