import type { Encoder } from '../component/format.js'
import type { Split } from '../component/split.js'
import { type Batch, withRows } from '../data/batch.js'
import { groupRows } from '../data/group-rows.js'
import { encodeKeys } from '../data/key.js'
import { KeyTable } from '../data/key-table.js'
import type { Fail } from '../data/problem.js'
import type { BoundColumn } from '../expression/scope.js'
import { keyOfValues, type Packed, pack } from './split-pack.js'

/** Stands for every output, at the end of the rows. */
export const END_KEY = ''

const nothing = new Uint8Array(0)

function byValues(batch: Batch, columns: readonly BoundColumn[]): { key: string; batch: Batch }[] {
  const { rows, size } = batch
  const vectors = columns.map((column) => column.vector(batch))
  const table = new KeyTable()
  const ids = table.add(encodeKeys(vectors, rows, size), rows)
  const groups = groupRows(rows, ids, table.size)
  const firsts = Int32Array.from(groups, (group) => group[0])
  const texts = vectors.map((vector) => encodeKeys([vector], firsts, size))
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
