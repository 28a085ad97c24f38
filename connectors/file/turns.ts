/** Does one piece of work at a time. An abort may come at any moment, and must wait for the write that it undoes. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve()

  take(work: () => Promise<void>): Promise<void> {
    const turn = this.last.then(work)
    this.last = turn.catch(() => {})
    return turn
  }
}
