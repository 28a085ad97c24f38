import type { Output } from '../../lib/component/operator.js'
import type { Batch } from '../../lib/data/batch.js'

/**
 * Runs `handOn` for a step whose rows may leave out of order. A `limit` below would have a topic committed up to the
 * last row that it passed, over earlier ones that are still here, so the step names `lastSafeRow` instead.
 */
export async function withoutSkipping(
  batch: Batch,
  out: Output,
  lastSafeRow: number | undefined,
  handOn: () => Promise<void>,
): Promise<void> {
  try {
    await handOn()
  } catch (thrown) {
    if (batch.origin.messages && !out.signal.aborted) {
      out.satisfiedAt(lastSafeRow)
      await Promise.allSettled([out.ready()])
    }
    throw thrown
  }
}
