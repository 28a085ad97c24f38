import type { BadRecord, Chunk, Decoded, DecodedChunk } from '../../../lib/component/format.js'
import { type Batch, noColumns } from '../../../lib/data/batch.js'
import { type Messages, NULL_BOUND, type Ranges } from '../../../lib/data/messages.js'
import type { Problem } from '../../../lib/data/problem.js'
import { allRows } from '../../../lib/data/rows.js'
import { indexRecords } from '../codec/index-records.js'
import type { RecordIndex, RecordSet } from '../codec/types.js'

/** What every thread needs to decode one fetch. */
export interface TopicLayout<Values = unknown> {
  parts: RecordSet[]
  values: Values
}

/** How one format reads the values of a topic. */
export interface ValueDecoder<Layout> {
  /** Values with different results here cannot share a batch. */
  kindOf?(values: Ranges, record: number): number
  /** Row and line `i` are value `i`. None is null, and all are of one kind. */
  decode(values: Ranges, layout: Layout): Decoded
}

const TOMBSTONE = Number.NEGATIVE_INFINITY

/** Some values as rows with these columns, but for those that have a problem. */
export function decodedValues(
  { bytes, bounds }: Ranges,
  columns: Batch['columns'],
  problemOf: (value: number) => Problem | undefined = () => undefined,
): Decoded {
  const lines = allRows(bounds.length / 2)
  const bad: BadRecord[] = []
  const rows = lines.filter((line) => {
    const problem = problemOf(line)
    if (problem) bad.push({ line, problem, record: '' })
    return !problem
  })
  const origin = { source: '', firstLine: 0, lines, records: { kind: 'bytes', bytes, bounds } } as const
  return { batch: { size: lines.length, rows, columns, hidden: noColumns, origin }, bad }
}

/** Decodes records `from` up to `to`, and gives their rows the rest of their records. */
function decodeRun<Layout>(
  index: RecordIndex,
  from: number,
  to: number,
  layout: TopicLayout<Layout>,
  decoder: ValueDecoder<Layout>,
) {
  const within = ({ bytes, bounds }: Ranges): Ranges => ({ bytes, bounds: bounds.subarray(2 * from, 2 * to) })
  const values = within(index.values)
  const decoded: Decoded =
    to === from || values.bounds[0] === NULL_BOUND
      ? { batch: { ...decodedValues(values, noColumns).batch, ...(to > from && { tombstones: true }) } }
      : decoder.decode(values, layout.values)
  const messages: Messages = {
    places: layout.parts,
    parts: index.parts.subarray(from, to),
    offsets: index.offsets.subarray(from, to),
    timestamps: index.timestamps.subarray(from, to),
    keys: within(index.keys),
    headers: within(index.headers),
  }
  const { origin } = decoded.batch
  const records = origin.records.kind === 'bytes' ? origin.records : ({ kind: 'bytes', ...values } as const)
  const source = layout.parts[0]?.topic ?? ''
  return { ...decoded, batch: { ...decoded.batch, origin: { ...origin, source, firstLine: from, records, messages } } }
}

function endOfRun({ values, count }: RecordIndex, from: number, { kindOf }: ValueDecoder<never>): number {
  const kindAt = (record: number) =>
    values.bounds[2 * record] === NULL_BOUND ? TOMBSTONE : (kindOf?.(values, record) ?? 0)
  const kind = kindAt(from)
  let to = from
  while (to < count && kindAt(to) === kind) to++
  return to
}

/** Decodes a fetch as one batch for each run of like records, so that deletions keep their places among the rows. */
export const topicDecoder =
  <Layout>(decoder: ValueDecoder<Layout>) =>
  ({ bytes, layout }: Chunk): DecodedChunk => {
    const index = indexRecords(bytes, (layout as TopicLayout).parts)
    const run = (from: number, to: number) => decodeRun(index, from, to, layout as TopicLayout<Layout>, decoder)
    const firstEnd = index.count === 0 ? 0 : endOfRun(index, 0, decoder)
    function* following() {
      for (let from = firstEnd, to = from; from < index.count; from = to) {
        to = endOfRun(index, from, decoder)
        yield run(from, to)
      }
    }
    return { ...run(0, firstEnd), following: following(), consumed: bytes.length, lines: index.count }
  }
