import type { Input } from '../../lib/component/operator.js'
import type { Column } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import type { Fail } from '../../lib/data/problem.js'
import type { AggregateCall } from '../../lib/expression/aggregates.js'
import type { Accumulator, Wanted } from './accumulator.js'
import { RowCount } from './counts.js'
import { recipes } from './functions.js'
import type { Ledger } from './ledger.js'
import type { Operand } from './operands.js'

/** Something to keep for every group. */
export interface State {
  /** An index into the operands, or -1 for none. */
  operand: number
  start(ledger: Ledger): Accumulator
}

/** One aggregate call. Its column is named after its text. */
export interface Measure {
  column: Column
  wanted: Wanted
  state: State
}

/** The different calls in a stage's expressions, and the different operands that they need. */
export class Measures {
  readonly all: Measure[] = []
  readonly operands: ((batch: Batch, fail: Fail) => ReturnType<Operand>)[] = []
  private readonly readings: string[] = []
  private readonly states = new Map<string, State>()

  constructor(private readonly input: Input) {}

  /** Gives the name of the column that holds the call's results. */
  add(text: string, call: AggregateCall): string {
    const name = text.slice(call.place.start, call.place.end)
    if (!this.all.some(({ column }) => column.name === name)) this.all.push(this.measureOf(name, text, call))
    return name
  }

  private measureOf(name: string, text: string, call: AggregateCall): Measure {
    const wanted = call.name
    if (!call.operand) {
      return {
        column: { name, type: 'int' },
        wanted,
        state: this.shared('*', { operand: -1, start: (ledger) => new RowCount(ledger) }),
      }
    }
    const { input } = this
    const { start: from, end } = call.operand
    const spelled = text.slice(from, end)
    // The spaces keep a fault in the argument at its place in the whole expression.
    const { column, run } = input.compileColumn(spelled, spelled.padStart(end))
    const notation = () =>
      input
        .with({ columns: [column] })
        .column(spelled)
        .notation()
    const { result, reading, operand, start } = recipes[call.name]({ ...column, notation }, call)

    const signature = `${reading} ${spelled}`
    if (!this.readings.includes(signature)) {
      this.readings.push(signature)
      this.operands.push((batch, fail) => operand(run(batch, fail), batch, fail))
    }
    const state = { operand: this.readings.indexOf(signature), start }
    return {
      column: { ...result, name },
      wanted,
      state: this.shared(`${wanted === 'AVG' ? 'SUM' : wanted} ${signature}`, state),
    }
  }

  private shared(signature: string, state: State): State {
    if (!this.states.has(signature)) this.states.set(signature, state)
    return this.states.get(signature) as State
  }
}
