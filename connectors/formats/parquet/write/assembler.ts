import type { RowGroup, SchemaElement } from 'hyparquet'
import { ByteWriter as LibraryWriter } from 'hyparquet-writer/src/bytewriter.js'
import { writeMetadata } from 'hyparquet-writer/src/metadata.js'
import { ByteWriter, joinBytes } from '../../../../lib/data/byte-writer.js'
import { withScratch } from '../../../../lib/data/scratch.js'
import type { CodecName } from '../codecs.js'
import type { LeafColumn } from '../shape.js'
import { writeColumnChunk } from './column-chunk.js'
import { HeldColumn } from './held-column.js'
import { split, unpackPieces } from './piece.js'
import { writtenTo } from './words.js'

export const MAGIC = new TextEncoder().encode('PAR1')

/** Long rows end a row group early. */
const MOST_GROUP_BYTES = 24 << 20

const out = new ByteWriter()

/** Gathers rows into row groups, on the main thread. */
export class Assembler {
  private readonly columns: HeldColumn[]
  private readonly groups: RowGroup[] = []
  private rows = 0
  private offset = MAGIC.length

  constructor(
    private readonly schema: SchemaElement[],
    leaves: LeafColumn[],
    private readonly options: { codec: CodecName; rowGroupSize: number },
  ) {
    this.columns = leaves.map((leaf) => new HeldColumn(leaf))
  }

  /** Takes what `packPieces` made, and gives the row groups that it completes. */
  add(packed: Uint8Array): Uint8Array {
    const { rows: count, pieces } = unpackPieces(packed, this.columns.length)
    out.length = 0
    for (let left = count; left > 0; ) {
      const rows = Math.min(left, this.options.rowGroupSize - this.rows)
      let held = 0
      for (const [i, column] of this.columns.entries()) {
        const [now, later] = rows < left ? split(pieces[i], rows, column.leaf) : [pieces[i], pieces[i]]
        column.add(now)
        pieces[i] = later
        held += column.size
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
    const metas = this.columns.map((column) =>
      withScratch(() => writeColumnChunk(out, this.offset, column.drain(), column.leaf, this.options.codec)),
    )
    this.groups.push({
      columns: metas.map((meta_data) => ({ file_offset: 0n, meta_data })),
      total_byte_size: metas.reduce((sum, meta) => sum + meta.total_uncompressed_size, 0n),
      num_rows: BigInt(this.rows),
    })
    this.rows = 0
  }
}
