import { type Batch, lineOf, noColumns, sourceOf } from '../../lib/data/batch.js'
import { ByteWriter, viewOf } from '../../lib/data/byte-writer.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { messagePacker } from './messages.js'
import { MOST_ORDERED_KEYS, orderOfKeys } from './order-of-keys.js'
import { type Packing, packerOf } from './pack-cells.js'
import { type Block, Header, type Part, type Place, paddedLength, type Shape, writeCount } from './packed.js'

type PrintKey = (out: ByteWriter, row: number) => void

const keys = new ByteWriter()
const out = new ByteWriter()
const ordered = new ByteWriter()

/** Writes the rows' keys to `keys`, and gives the bounds between them. */
function writeKeys(printers: readonly PrintKey[], rows: Rows): Int32Array {
  const bounds = allocate(Int32Array, rows.length + 1)
  keys.length = bounds[0] = 0
  for (let i = 0; i < rows.length; i++) {
    for (let term = 0; term < printers.length; term++) printers[term](keys, rows[i])
    keys.reserve(8)
    keys.view.setFloat64(keys.length, 0)
    keys.length = bounds[i + 1] = bounds[i] + paddedLength(keys.length - bounds[i])
  }
  return bounds
}

const follows = (vector: Vector, before: Vector | undefined) =>
  vector.kind === 'spans' &&
  before?.kind === 'spans' &&
  vector.bounds === before.bounds &&
  vector.offset === before.offset + 1

/** Each vector is packed once, whatever it is called, and cells that stand side by side are packed together. */
function groupsOf({ columns, hidden, origin: { records } }: Batch) {
  const places: [Place, Batch['columns']][] = [
    ['columns', columns],
    ['hidden', hidden],
    ['records', records.kind === 'columns' ? records.columns : noColumns],
  ]
  const groups: { vectors: Vector[]; uses: Part['uses'] }[] = []
  const placed = new Map<Vector, { group: number; index: number }>()
  function locate(vector: Vector) {
    if (!follows(vector, groups.at(-1)?.vectors.at(-1))) groups.push({ vectors: [], uses: [] })
    const group = groups.length - 1
    return { group, index: groups[group].vectors.push(vector) - 1 }
  }
  for (const [place, vectors] of places) {
    for (const [name, vector] of vectors) {
      const found = placed.get(vector) ?? locate(vector)
      placed.set(vector, found)
      groups[found.group].uses.push({ place, name, vector: found.index })
    }
  }
  return groups
}

function putInOrder(starts: Int32Array, order: Int32Array): void {
  ordered.reserve(out.length)
  for (let i = 0; i < order.length; i++) ordered.copy(out.bytes, out.view, starts[order[i]], starts[order[i] + 1])
}

function packBlock(batch: Batch, rows: Rows, printers: readonly PrintKey[]): Block {
  const source = sourceOf(batch, rows[0])
  const { records, messages } = batch.origin
  const packMessage = messages && messagePacker(messages, out)
  const text = records.kind === 'bytes' ? { ...records, view: viewOf(records.bytes) } : undefined
  const record = { bytes: text?.bytes, start: 0, end: 0 }
  const packing: Packing = { out, record, json: text?.json, kept: [] }
  const groups = groupsOf(batch)
  const packers = groups.map(({ vectors }) => packerOf(vectors, packing))

  function packRow(row: number, keyStart: number, keyEnd: number): void {
    const start = out.length
    out.reserve(Header.key + keyEnd - keyStart)
    out.view.setInt32(start + Header.keyLength, keyEnd - keyStart, true)
    out.view.setFloat64(start + Header.line, lineOf(batch, row), true)
    out.length += Header.key
    out.copy(keys.bytes, keys.view, keyStart, keyEnd)
    if (text) {
      record.start = text.bounds[2 * row]
      record.end = Math.max(record.start, text.bounds[2 * row + 1])
      out.reserve(5 + record.end - record.start)
      writeCount(out, record.end - record.start)
      out.copy(text.bytes, text.view, record.start, record.end)
    }
    packMessage?.(row)
    for (let i = 0; i < packers.length; i++) packers[i].pack(row)
    out.view.setInt32(start + Header.length, out.length - start, true)
  }

  const bounds = writeKeys(printers, rows)
  const starts = allocate(Int32Array, rows.length + 1)
  out.length = starts[0] = 0
  // Packing rows as they lie and then moving them is quicker than gathering their parts from all over the batch.
  for (let i = 0; i < rows.length; i++) {
    packRow(rows[i], bounds[i], bounds[i + 1])
    starts[i + 1] = out.length
  }
  putInOrder(starts, orderOfKeys(keys.view, bounds))

  const shape: Shape = {
    source,
    records: text?.json ? 'json' : records.kind,
    json: text?.json && { whole: text.json.keys === batch.columns.size, oneLine: text.json.oneLine },
    places: messages?.places,
    columns: [...batch.columns.keys()],
    parts: groups.map(({ uses }, index) => ({ form: packers[index].form, uses })),
    kept: packing.kept,
  }
  return { shape, bytes: ordered.take() }
}

/** Packs some rows of a batch, in the order of the keys that `printers` write. */
export function* packBlocks(batch: Batch, rows: Rows, printers: readonly PrintKey[]): Generator<Block> {
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    const most = Math.min(rows.length, start + MOST_ORDERED_KEYS)
    while (end < most && sourceOf(batch, rows[end]) === sourceOf(batch, rows[start])) end++
    yield packBlock(batch, rows.subarray(start, end), printers)
  }
}
