const ignore = () => {}

/** Does one piece of work at a time, in the order in which they were asked for. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve()

  take<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.last.then(work)
    // A result may be large, so it is not kept.
    this.last = turn.then(ignore, ignore)
    return turn
  }

  /** Takes one turn for a whole loop. */
  async *through<T>(items: () => AsyncIterable<T>): AsyncGenerator<T> {
    const release = await new Promise<() => void>((begin) => void this.take(() => new Promise<void>(begin)))
    try {
      yield* items()
    } finally {
      release()
    }
  }
}
