import { setImmediate as nextTurn } from 'node:timers/promises'
import { Fault } from '../../lib/component/errors.js'
import { Gatherer, gather } from '../../lib/component/gather.js'
import { type HighlandStream, isHighland } from '../../lib/component/highland/library.js'
import { HighlandReader } from '../../lib/component/highland/reader.js'
import { ObjectPile, type Piled } from '../../lib/component/object-pile.js'
import { defineSource, type Feed, type Piece } from '../../lib/component/source.js'
import { isRow } from '../../lib/data/objects.js'
import { type AnyIterable, claim, isIterable } from './iterable.js'
import { feedOfRecords, TestRecord } from './test-records.js'

function* piecesOf(iterable: Iterable<unknown>): Generator<Piece> {
  const pile = new ObjectPile()
  try {
    for (const value of iterable) {
      pile.add(value)
      if (pile.isFull) yield { piled: pile.take() }
    }
  } catch (error) {
    yield { piled: pile.take() }
    throw error
  }
  yield { piled: pile.take() }
}

function feedOfIterable(iterable: Iterable<unknown>): Feed {
  let reading: Generator<Piece> | undefined
  return {
    rereadable: Array.isArray(iterable),
    read() {
      reading = piecesOf(iterable)
      return reading
    },
    close: () => void reading?.return(undefined),
  }
}

const feedOfGatherer = (gatherer: Gatherer<unknown, Piled>): Feed => ({
  async *read() {
    for (let piled = await gatherer.next(); piled; piled = await gatherer.next()) yield { piled }
  },
  close: () => gatherer.close(),
})

function feedOfHighland(stream: HighlandStream): Feed {
  const reader = new HighlandReader(stream, (value) => (isRow(value) ? { ...value } : value))
  return {
    async *read() {
      for (;;) {
        // Values that come one by one are gathered for as long as the event loop has more for them.
        await nextTurn()
        const objects = reader.take()
        if (objects.length > 0) yield { objects }
        else if (reader.ended) return
        else await reader.changed.rung()
      }
    },
    close: () => reader.close(),
  }
}

export const objectSource = defineSource({
  name: 'objects',
  summary: 'Reads the objects of an array, a sync or async iterable, an object-mode Readable or a Highland stream.',
  carries: 'rows',
  options: (z) =>
    z.strictObject({
      from: z.custom<AnyIterable | HighlandStream | Gatherer<unknown, Piled>>(
        (from) => isIterable(from) || isHighland(from) || from instanceof Gatherer,
        'expected a location, a stream or an iterable',
      ),
    }),
  open({ from }) {
    if (from instanceof Gatherer) return feedOfGatherer(from)
    if (!isIterable(from)) return feedOfHighland(from)
    if (Array.isArray(from) && from.length > 0 && from.every((item) => typeof item === 'string')) {
      const hint =
        "To read several files, write a glob such as '{a,b}.csv', or unite two sources. For text, give a format."
      throw new Fault('this list holds only strings, and a row must be an object', { hint })
    }
    if (Array.isArray(from) && from.some((item) => item instanceof TestRecord)) return feedOfRecords(from)
    return Symbol.asyncIterator in from
      ? feedOfGatherer(gather(claim(from), new ObjectPile()))
      : feedOfIterable(claim(from))
  },
})
