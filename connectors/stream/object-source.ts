import { setImmediate as nextTurn } from 'node:timers/promises'
import { Gatherer } from '../../lib/component/gather.js'
import { type HighlandStream, isHighland } from '../../lib/component/highland/library.js'
import { HighlandReader } from '../../lib/component/highland/reader.js'
import { defineSource, type Feed } from '../../lib/component/source.js'
import { isRow } from '../../lib/data/objects.js'
import { weighValue } from '../../lib/data/weigh.js'
import { type AnyIterable, claim, isIterable } from './iterable.js'
import { feedOfRecords, TestRecord } from './test-records.js'

const BATCH_BYTES = 1 << 18

/** Counted so that even empty objects come a thousand at a time. */
const weigh = (value: unknown) => Math.max(BATCH_BYTES / 1024, weighValue(value))

/** A producer may fill one object again and again, while its earlier rows still wait in a batch. */
const keep = (value: unknown) => (isRow(value) ? { ...value } : value)

function feedOfIterable(iterable: Iterable<unknown>): Feed {
  const rereadable = Array.isArray(iterable)
  let reading: Generator | undefined
  function* read() {
    let [objects, weight]: [unknown[], number] = [[], 0]
    try {
      for (const value of iterable) {
        objects.push(rereadable ? value : keep(value))
        weight += weigh(value)
        if (weight < BATCH_BYTES) continue
        yield { objects }
        ;[objects, weight] = [[], 0]
      }
    } catch (error) {
      yield { objects }
      throw error
    }
    yield { objects }
  }
  return {
    rereadable,
    read() {
      const pieces = read()
      reading = pieces
      return pieces
    },
    close: () => void reading?.return(undefined),
  }
}

function feedOfAsyncIterable(iterable: AsyncIterable<unknown>): Feed {
  const gatherer = new Gatherer(iterable, { capacity: BATCH_BYTES, weigh, keep })
  return {
    async *read() {
      for (let objects = await gatherer.next(); objects.length > 0; objects = await gatherer.next()) yield { objects }
    },
    close: () => gatherer.close(),
  }
}

function feedOfHighland(stream: HighlandStream): Feed {
  const reader = new HighlandReader(stream, keep)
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
      from: z.custom<AnyIterable | HighlandStream>(
        (from) => isIterable(from) || isHighland(from),
        'expected a location, a stream or an iterable',
      ),
    }),
  open({ from }) {
    if (!isIterable(from)) return feedOfHighland(from)
    if (Array.isArray(from) && from.some((item) => item instanceof TestRecord)) return feedOfRecords(from)
    return Symbol.asyncIterator in from ? feedOfAsyncIterable(claim(from)) : feedOfIterable(claim(from))
  },
})
