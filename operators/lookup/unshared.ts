/** Holds what must stay on the main thread. A copy that is sent to a worker is empty, and its `value` is undefined. */
export class Unshared<T> {
  readonly #value: T

  constructor(value: T) {
    this.#value = value
  }

  get value(): T {
    return this.#value
  }
}
