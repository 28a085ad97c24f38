import type { Loaded } from './loaded.js'
import { Indexer, type Matching, type RowIndex } from './row-index.js'
import type { Supply } from './supply.js'

/** An endless reference, kept up to date as it is written. */
export class Followed implements Supply {
  private following?: Promise<void>
  private failure?: { thrown: unknown }

  constructor(
    private readonly loaded: Loaded,
    private readonly matching: Matching,
    private indexer: Indexer,
  ) {}

  indexFor(): RowIndex {
    this.check()
    return this.indexer.index
  }

  check(): void {
    this.following ??= this.follow().catch((thrown) => {
      this.failure = { thrown }
    })
    if (this.failure) throw this.failure.thrown
  }

  private async follow(): Promise<void> {
    const { loaded, matching } = this
    for await (const batch of loaded.reference.updates()) {
      loaded.contents.apply(batch, loaded.intake)
      if (loaded.contents.isWasteful) {
        loaded.replace(loaded.contents.compacted())
        this.indexer = new Indexer(loaded.contents.store, loaded.layout, matching, loaded.contents.isCurrent)
      } else this.indexer.catchUp()
    }
  }
}
