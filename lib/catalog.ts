// The built-in parts, by name. Nothing is imported here: a flow loads only the modules that it names.

const parts = {
  operator: {
    filter: async () => (await import('../operators/filter.js')).filter,
    route: async () => (await import('../operators/route.js')).route,
    derive: async () => (await import('../operators/derive.js')).derive,
    select: async () => (await import('../operators/select.js')).select,
    drop: async () => (await import('../operators/drop.js')).drop,
    rename: async () => (await import('../operators/rename.js')).rename,
    limit: async () => (await import('../operators/limit.js')).limit,
    map: async () => (await import('../operators/map.js')).map,
    flatMap: async () => (await import('../operators/flat-map.js')).flatMap,
    highland: async () => (await import('../operators/highland.js')).highland,
    lookup: async () => (await import('../operators/lookup.js')).lookup,
    scd: async () => (await import('../operators/scd.js')).scd,
    rules: async () => (await import('../operators/rules.js')).rules,
    partition: async () => (await import('../operators/partition.js')).partition,
    distinct: async () => (await import('../operators/distinct.js')).distinct,
    sort: async () => (await import('../operators/sort.js')).sort,
    aggregate: async () => (await import('../operators/aggregate.js')).aggregate,
    profile: async () => (await import('../operators/profile.js')).profile,
  },
  source: {
    file: async () => (await import('../connectors/file/source.js')).fileSource,
    stream: async () => (await import('../connectors/stream/byte-source.js')).byteSource,
    objects: async () => (await import('../connectors/stream/object-source.js')).objectSource,
    generate: async () => (await import('../connectors/generate.js')).generate,
    kafka: async () => (await import('../connectors/kafka/source.js')).kafkaSource,
    sqlite: async () => (await import('../connectors/table/source.js')).tableSource('sqlite'),
    postgres: async () => (await import('../connectors/table/source.js')).tableSource('postgres'),
    postgresql: async () => (await import('../connectors/table/source.js')).tableSource('postgresql'),
    http: async () => (await import('../connectors/http/source.js')).http,
    https: async () => (await import('../connectors/http/source.js')).https,
  },
  sink: {
    file: async () => (await import('../connectors/file/sink.js')).fileSink,
    stream: async () => (await import('../connectors/stream/byte-sink.js')).byteSink,
    objects: async () => (await import('../connectors/stream/object-sink.js')).objectSink,
    discard: async () => (await import('../connectors/discard.js')).discard,
    kafka: async () => (await import('../connectors/kafka/sink.js')).kafkaSink,
    sqlite: async () => (await import('../connectors/table/sink.js')).tableSink('sqlite'),
    postgres: async () => (await import('../connectors/table/sink.js')).tableSink('postgres'),
    postgresql: async () => (await import('../connectors/table/sink.js')).tableSink('postgresql'),
  },
  format: {
    csv: async () => (await import('../connectors/formats/csv/format.js')).csv,
    tsv: async () => (await import('../connectors/formats/csv/format.js')).tsv,
    fixed: async () => (await import('../connectors/formats/fixed/format.js')).fixed,
    jsonl: async () => (await import('../connectors/formats/json/format.js')).jsonl,
    json: async () => (await import('../connectors/formats/json/format.js')).json,
    avro: async () => (await import('../connectors/formats/avro/format.js')).avro,
    xlsx: async () => (await import('../connectors/formats/xlsx/format.js')).xlsx,
    parquet: async () => (await import('../connectors/formats/parquet/format.js')).parquet,
  },
  database: {
    sqlite: async () => (await import('../connectors/table/sqlite/driver.js')).sqlite,
    postgres: async () => (await import('../connectors/table/postgres/driver.js')).postgres,
  },
  recordFormat: {
    json: async () => (await import('../connectors/kafka/values/json.js')).json,
    avro: async () => (await import('../connectors/kafka/values/avro.js')).avro,
    csv: async () => (await import('../connectors/kafka/values/csv.js')).csv,
    text: async () => (await import('../connectors/kafka/values/plain.js')).text,
    bytes: async () => (await import('../connectors/kafka/values/plain.js')).bytes,
  },
}

/** For the builder, whose option types come from the parts' schemas. */
export type BuiltInParts = typeof parts

/** The kinds that a flow can name. */
export type PartKind = Exclude<keyof typeof parts, 'database'>

/** Names a built-in part, so that any thread can load it. */
export interface BuiltIn {
  kind: keyof typeof parts
  name: string
  /** For a format: it writes declared columns. */
  laidOut?: boolean
}

export const builtInNames = (kind: BuiltIn['kind']): string[] => Object.keys(parts[kind])

export async function loadBuiltIn<Part>({ kind, name, laidOut }: BuiltIn): Promise<Part> {
  const part = await (parts[kind] as Record<string, () => Promise<unknown>>)[name]()
  return (laidOut ? (await import('./plan/laid-out.js')).laidOut(part as never) : part) as Part
}

/** Layout files are read by the readers of their formats. */
export const loadLayoutReader = async () => (await import('../connectors/layout/read.js')).readLayoutFile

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
  Object.entries({
    '': 'csv',
    txt: 'csv',
    dat: 'csv',
    psv: 'csv',
    tab: 'tsv',
    ndjson: 'jsonl',
    xlsm: 'xlsx',
    xls: 'xlsx',
  }),
)

/** Files of these kinds are never written, and Excel would refuse an .xlsx workbook under such a name. */
export const isOtherWorkbook = (location: unknown): boolean => /\.xlsm?$/i.test(String(location))

/** The name of the format that a location's extension stands for. */
export function formatFor(location: unknown): string {
  const name = typeof location === 'string' ? location.toLowerCase().replace(/\.gz$/, '') : ''
  const extension = /[^/\\]\.([a-z]\w*)$/.exec(name)?.[1] ?? ''
  return formatOfExtension.get(extension) ?? extension
}
