import { formatValue } from '../../../../lib/data/convert.js'
import { type Fail, Problem, quoted } from '../../../../lib/data/problem.js'
import { jsReader } from '../../../../lib/data/read.js'
import { type Numbers, type Values, valueAt, valuesOf } from '../../../../lib/data/vector.js'
import type { Shape } from '../shape.js'
import type { LeafReader } from './leaf-reader.js'

/** Steps through a leaf's entries, whatever pages they are in. */
class Entries {
  private at = 0
  private size = 0
  private valueAt: (entry: number) => unknown = () => null
  private problems = new Map<number, Problem>()

  constructor(private readonly reader: LeafReader) {}

  hasMore(): boolean {
    if (this.at < this.size) return true
    const size = this.reader.available()
    if (size === 0) return false
    this.problems.clear()
    const vector = this.reader.take(size, (entry, problem) => this.problems.set(entry, problem))
    // A Date would lose the microseconds.
    const timestampAt = (entry: number) => formatValue(valueAt(vector as Numbers, entry) ?? 0, 'timestamp')
    Object.assign(this, { at: 0, size, valueAt: vector.type === 'timestamp' ? timestampAt : jsReader(vector) })
    return true
  }

  get definition(): number {
    if (!this.hasMore()) throw new Error('a column has too few values')
    return this.reader.page.definitions?.[this.at] ?? this.reader.column.maxDefinition
  }

  get repetition(): number {
    return this.hasMore() ? (this.reader.page.repetitions?.[this.at] ?? 0) : 0
  }

  /** The current entry's value, or its problem. */
  next(): unknown {
    const isDefined = this.definition === this.reader.column.maxDefinition
    const at = this.at++
    return isDefined ? (this.problems.get(at) ?? this.valueAt(at)) : null
  }
}

/** Unlike an assignment, this takes `__proto__` for a name like any other. */
const objectOf = Object.fromEntries

/** Puts the leaves of one field together again, as plain data. */
export class NestedReader {
  private readonly entries: Entries[]
  private problem?: Problem

  constructor(
    private readonly shape: Shape,
    readers: LeafReader[],
  ) {
    this.entries = readers.map((reader) => new Entries(reader))
  }

  available(): number {
    return this.entries.some((entries) => entries.hasMore()) ? Number.POSITIVE_INFINITY : 0
  }

  take(size: number, fail: Fail): Values {
    const values = new Array(size)
    for (let row = 0; row < size; row++) {
      values[row] = this.read(this.shape)
      if (this.problem) fail(row, this.problem)
      this.problem = undefined
    }
    return valuesOf('json', values)
  }

  private read(shape: Shape): unknown {
    const { kind, parts, leaves } = shape
    const first = this.entries[leaves[0].index]
    if (kind === 'leaf') {
      const value = first.next()
      if (!(value instanceof Problem)) return value
      this.problem ??= value
      return null
    }
    const depth = first.definition - shape.definition
    if (depth >= 0 && kind === 'struct') return objectOf(parts.map((part) => [part.name, this.read(part)]))
    if (depth <= 0) {
      for (const { index } of leaves) this.entries[index].next()
      return depth < 0 ? null : kind === 'map' ? {} : []
    }
    const items: unknown[] = []
    do items.push(kind === 'map' ? parts[0].parts.map((part) => this.read(part)) : this.read(parts[0]))
    while (first.repetition === shape.repetition)
    return kind === 'map' ? this.mapOf(items as unknown[][]) : items
  }

  private mapOf(pairs: unknown[][]): object {
    const keys = pairs.map(([key]) => formatValue(key, 'json'))
    const map = objectOf(pairs.map(([, value], i) => [keys[i], value]))
    if (Object.keys(map).length < keys.length) {
      const repeated = keys.toSorted().find((key, i, sorted) => key === sorted[i + 1]) as string
      this.problem ??= new Problem('duplicate_key', `a map has the key ${quoted(repeated)} twice`)
    }
    return map
  }
}
