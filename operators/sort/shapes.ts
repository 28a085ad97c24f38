import type { Part, Shape } from './packed.js'

/** Numbers the shapes that a sort has met. Equal parts become one object, so that their rows can share vectors. */
export class Shapes {
  readonly all: Shape[] = []
  /** The names of the columns, by when they were first seen. */
  readonly ranks = new Map<string, number>()
  private readonly ids = new Map<string, number>()
  private readonly parts = new Map<string, { id: number; part: Part }>()

  idOf(shape: Shape): number {
    for (const name of shape.columns) if (!this.ranks.has(name)) this.ranks.set(name, this.ranks.size)
    const parts = shape.parts.map((part) => this.known(part))
    const signature = JSON.stringify([shape.source, shape.records, shape.json, shape.places, parts.map(({ id }) => id)])
    const canShare = shape.kept.length === 0
    const id = (canShare ? this.ids.get(signature) : undefined) ?? this.all.length
    if (canShare) this.ids.set(signature, id)
    this.all[id] ??= { ...shape, parts: parts.map(({ part }) => part) }
    return id
  }

  private known(part: Part): { id: number; part: Part } {
    const signature = JSON.stringify(part)
    const known = this.parts.get(signature) ?? { id: this.parts.size, part }
    this.parts.set(signature, known)
    return known
  }
}
