/** How long a pipe may say nothing before the engine makes do with what it has seen. */
export const QUIET_MILLISECONDS = 1000

/** Whether `promise` settles in time. It is left running if not, and a rejection is passed on. */
export async function settlesWithin(promise: Promise<unknown>, milliseconds: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, milliseconds, false)
  })
  return Promise.race([promise.then(() => true), late]).finally(() => clearTimeout(timer))
}

/** Calls `listener` when `signal` is aborted, or at once if it has been. Gives the function that stops listening. */
export function whenAborted(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener()
  else signal?.addEventListener('abort', listener)
  return () => signal?.removeEventListener('abort', listener)
}

/** Settles as `promise` does, or rejects as soon as `signal` is aborted. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject).finally(whenAborted(signal, () => reject(signal.reason)))
  })
}

/** Lets waiters sleep until something changes. */
export class Bell {
  private sleepers: (() => void)[] = []

  ring(): void {
    for (const wake of this.sleepers.splice(0)) wake()
  }

  rung(): Promise<void> {
    return new Promise((resolve) => this.sleepers.push(resolve))
  }
}
