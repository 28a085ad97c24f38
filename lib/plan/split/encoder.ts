import type { Encoder } from '../../component/format.js'
import type { Split } from '../../component/split.js'
import type { Batch } from '../../data/batch.js'
import type { Fail } from '../../data/problem.js'
import type { BoundColumn } from '../../expression/scope.js'
import { type Group, MOST_GROUPS_IN_PLACE, outputsOf, splitBatch } from './batch.js'
import { keyOfValues, type Packed, pack } from './pack.js'
import { dealRows } from './rows.js'

/** Stands for every output, at the end of the rows. */
export const END_KEY = ''

const nothing = new Uint8Array(0)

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
    this.parallel = this.shared.parallel && !this.shared.assemble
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

  encode(whole: Batch, failInWhole: Fail): Uint8Array | Promise<Uint8Array> {
    const { shared } = this
    const outputs = outputsOf(whole, this.columns)
    if (!this.parallel) return this.encodeInTurn(splitBatch(whole, outputs, failInWhole))
    const dealt = outputs.length > MOST_GROUPS_IN_PLACE && dealRows(whole, outputs, shared, failInWhole)
    const encodeGroup = ({ key, batch, fail }: Group) => ({ key, bytes: shared.encode(batch, fail) as Uint8Array })
    return pack(dealt || Array.from(splitBatch(whole, outputs, failInWhole), encodeGroup))
  }

  private async encodeInTurn(groups: Iterable<Group>): Promise<Uint8Array> {
    const encoded: Packed[] = []
    for (const { key, batch, fail } of groups) {
      const encoder = this.encoderOf(key)
      const bytes = await encoder.encode(batch, fail)
      encoded.push({ key, bytes: encoder.assemble?.(bytes) ?? bytes })
    }
    return pack(encoded)
  }
}
