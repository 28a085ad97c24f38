import type { Feed } from '../../lib/component/source.js'
import { whenAborted } from '../../lib/component/waiting.js'
import type { ConsumerOptions } from './client/types.js'
import { Pace } from './pace.js'
import type { Positions, TopicFeed } from './topic-feed.js'

type Open = (settings: Pick<ConsumerOptions, 'stop' | 'resumeAt'>) => Promise<TopicFeed>

/** A topic as a reference: all that it holds now, and after `caughtUp` whatever is written to it. */
export async function referenceFeed(open: Open): Promise<Feed> {
  let current = await open({ stop: 'end' })
  let catchUp = () => {}
  const caughtUp = new Promise<void>((resolve) => {
    catchUp = resolve
  })
  const whole = () => new Pace(Number.POSITIVE_INFINITY)
  return {
    schema: current.schema,
    hidden: current.hidden,
    open: current.open,
    endless: true,
    caughtUp,
    sample: () => current.sample(),
    async *read(signal) {
      let reached: Positions = new Map()
      whenAborted(signal, () => void current.close())
      for await (const piece of current.pieces(whole())) {
        reached = piece.position as Positions
        yield piece
      }
      signal.throwIfAborted()
      catchUp()
      await current.close()
      current = await open({ resumeAt: [...reached.values()] })
      if (signal.aborted) await current.close()
      yield* current.pieces(whole())
    },
    close: () => current.close(),
  }
}
