import { dayOf } from '../../data/calendar.js'
import { repeated } from '../../data/vector.js'
import type { Place, Scope } from '../scope.js'
import { cast, tryCast } from './cast.js'
import { choose, coalesce, extreme, nullIf } from './choose.js'
import { condition, isNull, not, testOf } from './logic.js'
import type { Term } from './term.js'

/** A function that no scalar can implement: it decides which operands to compute, keeps their type, or reads the clock. */
export interface Form {
  usage: string
  summary: string
  counts: [least: number, most: number]
  build(operands: Term[], place: Place, scope: Scope): Term
}

const MANY = Number.POSITIVE_INFINITY

export const forms: Form[] = [
  {
    usage: 'COALESCE(value, …)',
    summary: 'The first value that is not null.',
    counts: [1, MANY],
    build: coalesce,
  },
  {
    usage: 'ISNULL(value[, fallback])',
    summary: 'The fallback if the value is null. With no fallback, whether it is null.',
    counts: [1, 2],
    build: (operands, place) =>
      operands.length === 1 ? condition(isNull(operands[0]), place) : coalesce(operands, place),
  },
  {
    usage: 'ISNUMERIC(value)',
    summary: 'Whether the value can be read as a number. It is false for null.',
    counts: [1, 1],
    build: ([value], place) => condition(not(isNull(tryCast(value, { type: 'decimal', sizes: [] }, place))), place),
  },
  {
    usage: 'NULLIF(value, unwanted)',
    summary: 'Null if the two are equal, and else the value.',
    counts: [2, 2],
    build: ([value, unwanted], place) => nullIf(value, unwanted, place),
  },
  {
    usage: 'IIF(condition, value, otherwise)',
    summary: 'The value if the condition is true, and else the other.',
    counts: [3, 3],
    build: ([when, ...results], place) => choose([testOf(when)], results, place),
  },
  {
    usage: 'GREATEST(value, …)',
    summary: 'The greatest value that is not null.',
    counts: [1, MANY],
    build: (operands, place) => extreme('greatest', operands, place),
  },
  {
    usage: 'LEAST(value, …)',
    summary: 'The least value that is not null.',
    counts: [1, MANY],
    build: (operands, place) => extreme('least', operands, place),
  },
  {
    usage: 'DATE(value)',
    summary: 'The same as CAST(value AS date).',
    counts: [1, 1],
    build: ([value], place) => cast(value, { type: 'date', sizes: [] }, place),
  },
  {
    usage: 'NOW()',
    summary: 'The present time. It stands still during a finite run.',
    counts: [0, 0],
    build: (_, place, scope) => ({
      type: 'timestamp',
      place,
      run: ({ size }) => repeated('timestamp', scope.now(), size),
    }),
  },
  {
    usage: 'CURRENT_DATE',
    summary: 'The date of NOW(), in UTC.',
    counts: [0, 0],
    build: (_, place, scope) => ({
      type: 'date',
      place,
      run: ({ size }) => repeated('date', dayOf(scope.now()), size),
    }),
  },
]
