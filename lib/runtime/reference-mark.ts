import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Feed, Piece, Source } from '../component/source.js'

/** The position of the empty piece that follows the rows which an endless reference had when it was opened. */
export const CAUGHT_UP = Symbol('caught up')

/** Pieces are read ahead, so the moment of catching up has to travel among them. */
export function markingCatchUp(source: Source): Source {
  if (source.carries === 'bytes') return source
  return {
    ...source,
    async open(options, host) {
      const feed = await source.open(options, host)
      if (!feed.endless) return feed
      const caughtUp = Promise.resolve(feed.caughtUp)
      caughtUp.catch(() => {})
      const read: Feed['read'] = (signal) => marked(feed.read(signal), caughtUp)
      return { ...feed, read, sample: feed.sample?.bind(feed), close: () => feed.close?.() }
    },
  }
}

async function* marked(given: ReturnType<Feed['read']>, caughtUp: Promise<unknown>): AsyncGenerator<Piece> {
  const pieces = (async function* () {
    yield* given
  })()
  // A source may say so just ahead of giving its last piece, which the turn lets in first.
  const due = caughtUp.then(() => nextTurn()).then(() => CAUGHT_UP)
  try {
    let next = pieces.next()
    while ((await Promise.race([due, next])) !== CAUGHT_UP) {
      const { done, value } = await next
      if (done) return
      yield value
      next = pieces.next()
    }
    yield { objects: [], position: CAUGHT_UP }
    const { done, value } = await next
    if (!done) yield value
    yield* pieces
  } finally {
    pieces.return().catch(() => {})
  }
}
