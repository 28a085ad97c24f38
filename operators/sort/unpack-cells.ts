import { deserialize } from 'node:v8'
import { viewOf } from '../../lib/data/byte-writer.js'
import { bufferOf } from '../../lib/data/convert.js'
import { isScaled } from '../../lib/data/types.js'
import { type JsonShape, newNumbers, type Spans, setWhole, type Vector } from '../../lib/data/vector.js'
import { type Form, LONG_COUNT, NumberTag, ValueTag } from './packed.js'

/** A position in a page of packed rows. */
export class Reader {
  at = 0
  /** Where the current row's record starts. */
  record = 0
  kept: unknown[] = []
  readonly view: DataView
  private readonly buffer: Buffer

  constructor(
    readonly bytes: Uint8Array,
    readonly size: number,
    readonly json: JsonShape,
  ) {
    this.view = viewOf(bytes)
    this.buffer = bufferOf(bytes)
  }

  byte(): number {
    return this.bytes[this.at++]
  }

  /** Passes over some bytes, and gives their start. */
  skip(length: number): number {
    this.at += length
    return this.at - length
  }

  count(): number {
    const count = this.byte()
    return count < LONG_COUNT ? count : this.view.getInt32(this.skip(4), true)
  }

  /** Reads some counts as the distances between bounds. */
  bounds(start: number, into: Int32Array, first: number, count: number): void {
    const { bytes, view } = this
    let at = this.at | 0
    let bound = start | 0
    into[first] = bound
    for (let i = 1; i <= count; i++) {
      const isLong = bytes[at] === LONG_COUNT
      bound = (bound + (isLong ? view.getInt32(at + 1, true) : bytes[at])) | 0
      at = (at + (isLong ? 5 : 1)) | 0
      into[(first + i) | 0] = bound
    }
    this.at = at
  }

  float(): number {
    return this.view.getFloat64(this.skip(8), true)
  }

  text(): string {
    const length = this.view.getInt32(this.skip(4), true)
    return this.buffer.toString('utf8', this.skip(length), this.at)
  }

  value(): unknown {
    const tag = this.byte()
    if (tag === ValueTag.text) return this.text()
    if (tag === ValueTag.number) return this.float()
    if (tag === ValueTag.kept) return this.kept[this.count()]
    // The copy keeps a Buffer in the value from sharing the page.
    if (tag === ValueTag.cloned) return deserialize(this.bytes.slice(this.skip(this.count()), this.at))
    return tag === ValueTag.missing ? undefined : tag === ValueTag.null ? null : tag === ValueTag.true
  }
}

/** Vectors as long as a page, and what fills in one row of them. */
export interface Unpacker {
  vectors: Vector[]
  unpack(row: number): void
}

type FormOf<Kind> = Extract<Form, { kind: Kind }>

export function unpackerOf(form: Form, reader: Reader): Unpacker {
  switch (form.kind) {
    case 'spans':
      return spanUnpacker(form, reader)
    case 'numbers':
      return numberUnpacker(form, reader)
    case 'values': {
      const values = new Array(reader.size)
      const unpack = (row: number) => {
        values[row] = reader.value()
      }
      return { vectors: [{ ...form, values }], unpack }
    }
    case 'choice':
      return choiceUnpacker(form, reader)
  }
}

/** The cells stay where they are in the page. */
function spanUnpacker({ wholeRecord, cells }: FormOf<'spans'>, reader: Reader): Unpacker {
  const { bytes, size, json } = reader
  // Writers know a whole record by its stride, so part of one gets a bound to spare.
  const stride = cells.length + (wholeRecord ? 1 : 2)
  const bounds = new Int32Array(stride * size)
  const vectors = cells.map(({ type, syntax, delimiter, hasNulls, notation, key }, offset): Spans => {
    const nulls = hasNulls ? new Uint8Array(size) : undefined
    const spans: Spans = { kind: 'spans', type, syntax, bytes, bounds, stride, offset, delimiter, nulls, notation }
    return key === undefined ? spans : { ...spans, field: { key, of: json } }
  })
  const marks = vectors.flatMap(({ nulls }) => (nulls ? [nulls] : []))
  function unpack(row: number): void {
    const inRecord = reader.count()
    const start = inRecord > 0 ? reader.record + inRecord - 1 : reader.skip(reader.count())
    reader.bounds(start - 1, bounds, row * stride, cells.length)
    for (let i = 0; i < marks.length; i++) marks[i][row] = reader.byte()
  }
  return { vectors, unpack }
}

function numberUnpacker({ type }: FormOf<'numbers'>, reader: Reader): Unpacker {
  const vector = newNumbers(type, reader.size)
  const scaled = isScaled(type)
  function unpack(row: number): void {
    const tag = reader.byte()
    vector.nulls[row] = tag === NumberTag.null ? 1 : 0
    if (tag === NumberTag.null) return
    if (scaled) vector.scales[row] = reader.count()
    if (tag === NumberTag.wide) setWhole(vector, row, BigInt(reader.text()))
    else vector.values[row] = reader.float()
  }
  return { vectors: [vector], unpack }
}

function choiceUnpacker({ type, options }: FormOf<'choice'>, reader: Reader): Unpacker {
  const picks = new Uint16Array(reader.size)
  const unpackers = options.map((option) => unpackerOf(option, reader))
  function unpack(row: number): void {
    picks[row] = reader.count()
    unpackers[picks[row]].unpack(row)
  }
  return { vectors: [{ kind: 'choice', type, picks, options: unpackers.map(({ vectors }) => vectors[0]) }], unpack }
}
