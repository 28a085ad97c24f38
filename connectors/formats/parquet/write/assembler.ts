import type { RowGroup, SchemaElement } from 'hyparquet'
import { ByteWriter as LibraryWriter } from 'hyparquet-writer/src/bytewriter.js'
import { writeMetadata } from 'hyparquet-writer/src/metadata.js'
import { ByteWriter, joinBytes, viewOf } from '../../../../lib/data/byte-writer.js'
import { withScratch } from '../../../../lib/data/scratch.js'
import type { CodecName } from '../codecs.js'
import { countOf, type LeafColumn } from '../shape.js'
import { writeColumnChunk } from './column-chunk.js'
import { append, Strip, writtenTo } from './strip.js'

export const MAGIC = new TextEncoder().encode('PAR1')

/** Long rows end a row group early. */
const MOST_GROUP_BYTES = 24 << 20

const out = new ByteWriter()

/** Some rows as they go from any thread to the assembler: their count, then each part of each strip after its length. */
export function packStrips(rows: number, strips: Strip[]): Uint8Array {
  const addLength = (length: number) => {
    out.reserve(4)
    out.view.setUint32(out.length, length, true)
    out.length += 4
  }
  out.length = 0
  addLength(rows)
  for (const part of strips.flatMap((strip) => strip.parts)) {
    addLength(part.length)
    append(out, writtenTo(part))
  }
  return out.take()
}

/** The lengths that the first `rows` rows have in each part of a strip. */
function lengthsOf(rows: number, [repetitions, definitions, values]: Uint8Array[], leaf: LeafColumn): number[] {
  let entries = leaf.maxRepetition === 0 ? rows : 0
  for (let row = 0; leaf.maxRepetition > 0 && row < rows; row++) entries = repetitions.indexOf(0, entries + 1)
  const count = countOf(definitions.subarray(0, entries), leaf.maxDefinition)
  const view = viewOf(values)
  let length = count * leaf.width
  for (let i = 0; leaf.width === 0 && i < count; i++) length += 4 + view.getUint32(length, true)
  return [leaf.maxRepetition === 0 ? 0 : entries, entries, length]
}

/** Gathers rows into row groups, on the main thread. */
export class Assembler {
  private readonly strips: Strip[]
  private readonly groups: RowGroup[] = []
  private rows = 0
  private offset = MAGIC.length

  constructor(
    private readonly schema: SchemaElement[],
    leaves: LeafColumn[],
    private readonly options: { codec: CodecName; rowGroupSize: number },
  ) {
    this.strips = leaves.map((leaf) => new Strip(leaf))
  }

  /** Takes what `packStrips` made, and gives the row groups that it completes. */
  add(packed: Uint8Array): Uint8Array {
    const view = viewOf(packed)
    let at = 4
    const nextPart = () => {
      const start = at + 4
      at = start + view.getUint32(at, true)
      return packed.subarray(start, at)
    }
    const incoming = this.strips.map((strip) => strip.parts.map(nextPart))
    out.length = 0
    for (let left = view.getUint32(0, true); left > 0; ) {
      const rows = Math.min(left, this.options.rowGroupSize - this.rows)
      let held = 0
      for (const [i, parts] of incoming.entries()) {
        const lengths = rows < left ? lengthsOf(rows, parts, this.strips[i].leaf) : parts.map((part) => part.length)
        for (const [j, part] of this.strips[i].parts.entries()) {
          append(part, parts[j].subarray(0, lengths[j]))
          parts[j] = parts[j].subarray(lengths[j])
          held += part.length
        }
      }
      left -= rows
      this.rows += rows
      if (this.rows === this.options.rowGroupSize || held >= MOST_GROUP_BYTES) this.writeGroup()
    }
    this.offset += out.length
    return joinBytes([writtenTo(out)])
  }

  /** The last row group and the footer. */
  end(): Uint8Array {
    out.length = 0
    if (this.rows > 0) this.writeGroup()
    const { schema, groups } = this
    const num_rows = groups.reduce((sum, group) => sum + group.num_rows, 0n)
    const footer = new LibraryWriter()
    const metadata = { version: 1, created_by: 'Millrace', schema, num_rows, row_groups: groups }
    // The writer's types are those of an older hyparquet.
    writeMetadata(footer, metadata as Parameters<typeof writeMetadata>[1])
    return joinBytes([writtenTo(out), footer.getBytes(), MAGIC])
  }

  private writeGroup(): void {
    const metas = this.strips.map((strip) =>
      withScratch(() => writeColumnChunk(out, this.offset, strip, this.options.codec)),
    )
    this.groups.push({
      columns: metas.map((meta_data) => ({ file_offset: 0n, meta_data })),
      total_byte_size: metas.reduce((sum, meta) => sum + meta.total_uncompressed_size, 0n),
      num_rows: BigInt(this.rows),
    })
    for (const strip of this.strips) strip.clear()
    this.rows = 0
  }
}
