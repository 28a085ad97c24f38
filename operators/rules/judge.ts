import type { Output } from '../../lib/component/operator.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { rowsMarked, rowsNotMarked } from '../../lib/data/rows.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Numbers, newNumbers, type Rows } from '../../lib/data/vector.js'
import { sharingReads } from '../../lib/expression/index.js'
import type { CompiledGroup, CompiledRule, CompiledSet } from './compile.js'
import type { Combination } from './rule-set.js'

/** What became of a group in one row. */
export const outcomes = { skipped: 0, passed: 1, failed: 2 }

/** Hears of each rule as it has run, with the rows as its group saw them. */
export type Witness = (rule: CompiledRule, seen: Batch, parted: { met: Rows; unmet: Rows }) => void

function add(counts: Float64Array | Uint16Array, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) counts[rows[i]]++
}

function mark(marks: Uint8Array, rows: Rows, outcome: number): void {
  for (let i = 0; i < rows.length; i++) marks[rows[i]] = outcome
}

/** Takes one batch through a rule set, a group at a time. */
export class Judgement {
  /** The rows after the actions so far. */
  batch: Batch
  /** For each group's id, its outcome in each row. */
  readonly outcomes = new Map<string, Uint8Array>()
  readonly groupsFailed: Numbers
  readonly groupsSkipped: Numbers
  readonly rulesFailed: Numbers
  readonly actions: Numbers
  /** Marks the rows that could not be judged, if there are any. */
  private broken?: Uint8Array
  private days?: Numbers

  constructor(
    private readonly set: CompiledSet,
    private readonly input: Batch,
    private readonly out: Output,
    private readonly witness?: Witness,
  ) {
    this.batch = input
    const counter = () => {
      const vector = newNumbers('int', input.size)
      vector.values.fill(0)
      return vector
    }
    this.groupsFailed = counter()
    this.groupsSkipped = counter()
    this.rulesFailed = counter()
    this.actions = counter()
    sharingReads(input.rows, () => {
      for (const group of set.groups) this.run(group)
    })
  }

  /** Those of some rows that did not go to the error port. */
  sound(rows: Rows): Rows {
    return this.broken ? rowsMarked(rows, this.broken, 0) : rows
  }

  private run(group: CompiledGroup): void {
    const { rows: all, size } = this.input
    const rows = this.rowsDue(group)
    const failed = rows.length > 0 ? this.failuresOf(group, withRows(this.batch, rows), group.id) : rows
    const outcome = allocate(Uint8Array, size)
    this.outcomes.set(group.id, outcome)
    if (rows.length === all.length) outcome.fill(outcomes.passed)
    else {
      mark(outcome.fill(outcomes.skipped), rows, outcomes.passed)
      add(this.groupsSkipped.values, rowsMarked(all, outcome, outcomes.skipped))
    }
    mark(outcome, failed, outcomes.failed)
    add(this.groupsFailed.values, failed)

    for (const { on, column, apply } of group.actions) {
      const chosen = on === 'failed' ? failed : rowsMarked(rows, outcome, outcomes.passed)
      this.batch = apply(this.batch, chosen, this.failing(`group ${group.id} setting ${column.name}`))
      add(this.actions.values, chosen)
    }
  }

  /** The rows in which a group is not skipped. */
  private rowsDue({ dependsOn, validFrom, validUntil }: CompiledGroup): Rows {
    let rows = this.sound(this.input.rows)
    for (const { group, outcome } of dependsOn) {
      rows = rowsMarked(rows, this.outcomes.get(group) as Uint8Array, outcomes[outcome])
    }
    if (!Number.isFinite(validFrom) && !Number.isFinite(validUntil)) return rows
    this.days ??= this.readDays()
    const { values, nulls } = this.days
    const isValid = allocate(Uint8Array, this.input.size)
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      isValid[row] = +(values[row] >= validFrom && values[row] <= validUntil)
      if (nulls[row])
        this.failing('asOf')(row, new Problem('bad_argument', 'the row has no day, and a group needs one'))
    }
    return rowsMarked(rows, isValid, 1)
  }

  private readDays(): Numbers {
    const { input } = this
    const fail = this.failing('asOf')
    return read(this.set.day(input, fail), 'date', input.rows, input.size, fail)
  }

  /** Every rule runs, even where the outcome is already known, since each is counted and has its details. */
  private failuresOf(item: CompiledRule | Combination<CompiledRule>, seen: Batch, group: string): Rows {
    if (!('needs' in item)) {
      const parted = item.test(seen, this.failing(`rule ${item.id}`))
      add(this.rulesFailed.values, parted.unmet)
      this.witness?.(item, seen, parted)
      const { length } = this.sound(parted.unmet)
      if (length > 0) this.out.count('rule_failures', `${group}.${item.id}`, length)
      return parted.unmet
    }
    if (item.items.length === 1) return this.failuresOf(item.items[0], seen, group)
    const failures = allocate(Uint16Array, seen.size).fill(0)
    for (const each of item.items) add(failures, this.failuresOf(each, seen, group))
    if (item.needs === 'all') return rowsNotMarked(seen.rows, failures, 0)
    return rowsMarked(seen.rows, failures, item.items.length)
  }

  private failing(part: string): Fail {
    return (row, { code, message, cause }) => {
      this.broken ??= new Uint8Array(this.input.size)
      if (!this.broken[row]) this.out.fail(row, new Problem(code, `${part}: ${message}`, cause))
      this.broken[row] = 1
    }
  }
}
