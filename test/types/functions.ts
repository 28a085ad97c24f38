// Compiled and never run.
import highland from 'highland'
import { flow, type Port } from 'millrace'

const orders = flow().from(highland([{ id: 1, tags: ['a'] }]))

export const tags: Port<{ tag: string }> = orders.flatMap(({ tags }) => tags.map((tag) => ({ tag })))

export const pages: Port<{ page: number }> = orders.flatMap(async function* ({ id }, { signal }) {
  if (!signal.aborted) yield { page: id }
})

export const sizes: Highland.Stream<{ size: number }> = orders
  .highland((rows) => rows.batch(2).map((some) => ({ size: some[0]?.tags.length ?? 0 })), { perCheckpoint: true })
  .toHighland()

export const scored: Port<{ score: number }> = orders.map<{ score: number }>('score.js', { threads: 2, timeout: '1s' })

// @ts-expect-error A list must hold rows.
orders.flatMap(({ tags }) => tags)
