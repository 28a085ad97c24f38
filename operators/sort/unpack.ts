import type { Batch, Origin } from '../../lib/data/batch.js'
import { viewOf } from '../../lib/data/byte-writer.js'
import { allRows } from '../../lib/data/rows.js'
import { type Vector, valuesOf } from '../../lib/data/vector.js'
import { messageUnpacker } from './messages.js'
import { Header, type Part, type Place, type Shape } from './packed.js'
import type { Shapes } from './shapes.js'
import { Reader, type Unpacker, unpackerOf } from './unpack-cells.js'

/** Rows of many shapes make many vectors, each as long as its batch, so such batches are kept short. */
const MOST_CELLS = 1 << 19

/** Neighbouring rows of a page that can be one batch. */
interface Stretch {
  bytes: Uint8Array
  /** For each row, its index in `shapes`. */
  picks: number[]
  shapes: Shape[]
  firstLine: number
}

const shareOrigin = (a: Shape, b: Shape) => a.records === b.records && !a.places === !b.places

function stretchAt(page: Uint8Array, view: DataView, start: number, all: readonly Shape[]): Stretch {
  const [picks, shapes, parts] = [[] as number[], [] as Shape[], new Set<Part>()]
  const pickOf = new Map<number, number>()
  let firstLine = Number.POSITIVE_INFINITY
  let at = start
  for (let lastId = -1, pick = 0; at < page.length; at += view.getInt32(at + Header.length, true)) {
    const id = view.getInt32(at + Header.shape, true)
    if (id !== lastId && !pickOf.has(id)) {
      if (shapes.length > 0 && !shareOrigin(shapes[0], all[id])) break
      pickOf.set(id, shapes.push(all[id]) - 1)
      for (const part of all[id].parts) parts.add(part)
    }
    if (parts.size * picks.length > MOST_CELLS) break
    if (id !== lastId) [lastId, pick] = [id, pickOf.get(id) as number]
    picks.push(pick)
    firstLine = Math.min(firstLine, view.getFloat64(at + Header.line, true))
  }
  return { bytes: page.subarray(start, at), picks, shapes, firstLine }
}

/** Whether a vector reads as missing in the rows that were not filled in. */
const canLack = (vector: Vector) => vector.kind === 'values' || (vector.kind === 'spans' && vector.syntax === 'json')

/** One column, from the vector that each shape has for it. */
function joined(byShape: (Vector | undefined)[], { picks }: Stretch): Vector {
  const options = [...new Set(byShape.filter((vector) => vector !== undefined))]
  if (options.length === 1 && (canLack(options[0]) || !byShape.includes(undefined))) return options[0]
  const type = options.every((option) => option.type === options[0].type) ? options[0].type : 'json'
  const optionOfShape = Array.from(byShape, (vector) => (vector ? options.indexOf(vector) : options.length))
  options.push(valuesOf('json', []))
  return { kind: 'choice', type, picks: Uint16Array.from(picks, (pick) => optionOfShape[pick]), options }
}

function vectorsAt(place: Place, stretch: Stretch, unpackers: Unpacker[][]): Map<string, Vector> {
  const byName = new Map<string, (Vector | undefined)[]>()
  for (const [pick, { parts }] of stretch.shapes.entries()) {
    for (const [index, { uses }] of parts.entries()) {
      for (const { name, vector } of uses.filter((use) => use.place === place)) {
        const byShape = byName.get(name) ?? new Array(stretch.shapes.length)
        byShape[pick] = unpackers[pick][index].vectors[vector]
        byName.set(name, byShape)
      }
    }
  }
  return new Map(Array.from(byName, ([name, byShape]) => [name, joined(byShape, stretch)]))
}

/** Fills in the unpackers' vectors, and gives where the rows came from. */
function unpackRows({ picks, shapes, firstLine }: Stretch, reader: Reader, unpackers: Unpacker[][]) {
  const { view, size } = reader
  const [lines, bounds] = [new Int32Array(size), new Int32Array(2 * size)]
  const hasText = shapes[0].records !== 'columns'
  const topic = shapes[0].places && messageUnpacker(shapes, reader)
  for (let row = 0; row < size; row++) {
    lines[row] = view.getFloat64(reader.at + Header.line, true) - firstLine
    reader.skip(Header.key + view.getInt32(reader.at + Header.keyLength, true))
    if (hasText) {
      bounds[2 * row] = reader.record = reader.skip(reader.count())
      bounds[2 * row + 1] = reader.at
    }
    topic?.unpack(row, picks[row])
    reader.kept = shapes[picks[row]].kept
    const own = unpackers[picks[row]]
    for (let i = 0; i < own.length; i++) own[i].unpack(row)
  }
  return { lines, bounds, messages: topic?.messages }
}

function batchOf(stretch: Stretch, ranks: Shapes['ranks']): Batch {
  const { bytes, picks, shapes, firstLine } = stretch
  const size = picks.length
  const json = { keys: Number.POSITIVE_INFINITY, oneLine: shapes.every((shape) => shape.json?.oneLine) }
  const reader = new Reader(bytes, size, json)
  const parts = new Set(shapes.flatMap((shape) => shape.parts))
  const byPart = new Map(Array.from(parts, (part) => [part, unpackerOf(part.form, reader)]))
  const unpackers = shapes.map((shape) => shape.parts.map((part) => byPart.get(part) as Unpacker))
  const { lines, bounds, messages } = unpackRows(stretch, reader, unpackers)

  const byRank = ([a]: [string, Vector], [b]: [string, Vector]) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0)
  const columns = new Map([...vectorsAt('columns', stretch, unpackers)].sort(byRank))
  if (shapes.every((shape) => shape.json?.whole)) json.keys = columns.size
  const [{ source, records: kind }] = shapes
  const records: Origin['records'] =
    kind === 'columns'
      ? { kind, columns: vectorsAt('records', stretch, unpackers) }
      : { kind: 'bytes', bytes, bounds, json: kind === 'json' ? json : undefined }
  const isMixed = shapes.some((shape) => shape.source !== source)
  const sources = isMixed ? picks.map((pick) => shapes[pick].source) : undefined
  const hidden = vectorsAt('hidden', stretch, unpackers)
  return {
    size,
    rows: allRows(size),
    columns,
    hidden,
    origin: { source, sources, turns: allRows(size), firstLine, lines, records, messages },
  }
}

/** The batches in a page of packed rows. They keep pointing into it. */
export function* unpack(page: Uint8Array, { all, ranks }: Shapes): Generator<Batch> {
  const view = viewOf(page)
  for (let at = 0; at < page.length; ) {
    const stretch = stretchAt(page, view, at, all)
    at += stretch.bytes.length
    yield batchOf(stretch, ranks)
  }
}
