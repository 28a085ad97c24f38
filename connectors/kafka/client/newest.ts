import { Bell, unlessAborted } from '../../../lib/component/waiting.js'
import type { Cluster } from './cluster.js'
import { type Cursor, cursorAt, Fetcher } from './fetcher.js'
import { offsetsAt } from './log-offsets.js'
import { keyOf } from './partitions.js'
import { Scope } from './scope.js'
import type { Fetched, TopicPartition } from './types.js'

const MOST_BYTES = 32 << 20
/** No consumer has this term, so these records can never be committed. */
const NO_TERM = -1

/** Shares `count` offsets out evenly. What a short partition cannot supply comes from the longer ones. */
function shortenToTails(cursors: Cursor[], count: number): void {
  let left = count
  cursors.sort((a, b) => a.until - a.next - (b.until - b.next))
  cursors.forEach((cursor, done) => {
    cursor.next = Math.max(cursor.next, cursor.until - Math.floor(left / (cursors.length - done)))
    left -= Math.max(cursor.until - cursor.next, 0)
  })
}

/** The records at the last `count` offsets of some partitions. */
export async function readNewest(cluster: Cluster, partitions: TopicPartition[], count: number): Promise<Fetched[]> {
  const starts = await offsetsAt(cluster, partitions, 'earliest')
  const ends = await offsetsAt(cluster, partitions, 'latest')
  const cursors = Array.from(starts.values(), (start) => cursorAt(start, ends.get(keyOf(start))?.next ?? start.next))
  shortenToTails(cursors, count)

  const [scope, bell] = [new Scope(cluster.signal), new Bell()]
  const fetcher = new Fetcher(cluster, scope.signal, {
    term: NO_TERM,
    onChange: () => bell.ring(),
    onFailure: (error) => scope.end(error),
  })
  const chunks: Fetched[] = []
  try {
    fetcher.add(cursors)
    for (let size = 0; !fetcher.isDone && size < MOST_BYTES; ) {
      const chunk = fetcher.take()
      if (chunk) chunks.push(chunk)
      else await unlessAborted(bell.rung(), scope.signal)
      size += chunk?.bytes.length ?? 0
    }
    return chunks
  } finally {
    scope.end()
  }
}
