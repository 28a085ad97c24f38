import type { Encoder } from '../component/format.js'
import type { Split } from '../component/split.js'
import { type Batch, withRows } from '../data/batch.js'
import { groupRows } from '../data/group-rows.js'
import { encodeKeys } from '../data/key.js'
import { KeyTable } from '../data/key-table.js'
import type { Fail } from '../data/problem.js'
import { allocate } from '../data/scratch.js'
import type { Numbers, Rows, Vector } from '../data/vector.js'
import type { BoundColumn } from '../expression/scope.js'
import { keyOfValues, type Packed, pack } from './split-pack.js'

/** Stands for every output, at the end of the rows. */
export const END_KEY = ''

const MOST_DIRECT_IDS = 1024

const nothing = new Uint8Array(0)

/** Gives one more than the highest, or 0 unless all are whole numbers from 0 that are small enough to be ids. */
function asIds({ values, nulls }: Numbers, rows: Rows, ids: Int32Array): number {
  let highest = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (nulls[row] || !(values[row] >= 0 && values[row] < MOST_DIRECT_IDS)) return 0
    ids[row] = values[row]
    if (ids[row] > highest) highest = ids[row]
  }
  return highest + 1
}

function groupsOf(vectors: Vector[], { rows, size }: Batch): Rows[] {
  // Links are such numbers, and need no keys.
  if (vectors.length === 1 && vectors[0].kind === 'numbers' && vectors[0].type === 'int') {
    const ids = allocate(Int32Array, size)
    const count = asIds(vectors[0], rows, ids)
    if (count > 0) return groupRows(rows, ids, count).filter((group) => group.length > 0)
  }
  const table = new KeyTable()
  const ids = table.add(encodeKeys(vectors, rows, size), rows)
  return groupRows(rows, ids, table.size)
}

function byValues(batch: Batch, columns: readonly BoundColumn[]): { key: string; batch: Batch }[] {
  const vectors = columns.map((column) => column.vector(batch))
  const groups = groupsOf(vectors, batch)
  const firsts = Int32Array.from(groups, (group) => group[0]).sort()
  const texts = vectors.map((vector) => encodeKeys([vector], firsts, batch.size))
  const valuesAt = (row: number) =>
    texts.map(({ bytes, starts, ends, nulls }) => (nulls[row] ? null : bytes.subarray(starts[row], ends[row])))
  return groups.map((group) => ({ key: keyOfValues(valuesAt(group[0])), batch: withRows(batch, group) }))
}

/** Encodes the rows of each output apart, and packs them. Only the main thread knows where heads and tails go. */
export class SplitEncoder implements Encoder {
  readonly parallel: boolean
  readonly tail?: () => Uint8Array
  private readonly shared: Encoder
  private readonly byKey = new Map<string, Encoder>()

  constructor(
    private readonly split: Split,
    private readonly columns: readonly BoundColumn[],
    private readonly bindFormat: () => Encoder,
  ) {
    this.shared = bindFormat()
    this.parallel = this.shared.parallel
    if (this.shared.tail) this.tail = () => pack([{ key: END_KEY, bytes: nothing }])
  }

  /** An encoder that is not parallel may keep things between batches, so each output has its own. */
  encoderOf(key: string): Encoder {
    if (this.parallel) return this.shared
    const encoder = this.byKey.get(key) ?? this.bindFormat()
    this.byKey.set(key, encoder)
    return encoder
  }

  head(): Uint8Array {
    return pack(this.split.certain.map((values) => ({ key: keyOfValues(values), bytes: nothing })))
  }

  encode(whole: Batch, fail: Fail): Uint8Array | Promise<Uint8Array> {
    const groups = byValues(whole, this.columns)
    if (!this.parallel) return this.encodeInTurn(groups, fail)
    return pack(groups.map(({ key, batch }) => ({ key, bytes: this.shared.encode(batch, fail) as Uint8Array })))
  }

  private async encodeInTurn(groups: ReturnType<typeof byValues>, fail: Fail): Promise<Uint8Array> {
    const encoded: Packed[] = []
    for (const { key, batch } of groups) encoded.push({ key, bytes: await this.encoderOf(key).encode(batch, fail) })
    return pack(encoded)
  }
}
