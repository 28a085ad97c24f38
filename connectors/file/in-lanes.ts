const LANES = 8

/** Works on a few items at once, which bounds the open files. After a failure it starts no more, and waits for the rest. */
export async function inLanes<Item>(items: Iterable<Item>, work: (item: Item) => Promise<unknown>): Promise<void> {
  const queue = [...items].reverse()
  const failures: unknown[] = []
  async function lane(): Promise<void> {
    while (queue.length > 0 && failures.length === 0)
      await work(queue.pop() as Item).catch((error) => failures.push(error))
  }
  await Promise.all(Array.from({ length: Math.min(LANES, queue.length) }, lane))
  if (failures.length > 0) throw failures[0]
}
