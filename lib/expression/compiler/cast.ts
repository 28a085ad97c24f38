import { dayOf } from '../../data/calendar.js'
import { formatDecimal } from '../../data/decimal.js'
import { jsonCells } from '../../data/json-cells.js'
import { Problem } from '../../data/problem.js'
import { isNumeric } from '../../data/types.js'
import { powerOfTen } from '../../data/whole.js'
import { slice } from '../functions/characters.js'
import { int64, rescale, roundHalfEven } from '../functions/exact.js'
import { parseInterval } from '../functions/interval.js'
import { signature } from '../functions/signature.js'
import { ExpressionError, type Place } from '../scope.js'
import type { CastTarget } from '../syntax/tree.js'
import { apply } from './apply.js'
import { decode, failIn } from './decode.js'
import { frameOf, isLoose, nounOf, standIn, storageOf, type Term, type TermType } from './term.js'

// The casts that lose something on purpose. Every other is the conversion that reading a column makes.
const dateOf = signature(['timestamp'], 'date', dayOf)
const roundedExact = signature(['decimal'], 'int', (value) => int64(rescale(value, 0).units))
const roundedFloat = signature(['float'], 'float', roundHalfEven)
const isNonZero = signature(['float'], 'bool', (value) => value !== 0)
const zeroOrOne = signature(['bool'], 'int', Number)
const intervalOf = signature(['text'], 'interval', (text) => (text === '' ? null : parseInterval(text)))

const cutTo = (length: number) => signature(['text'], 'text', (text) => slice(text, 0, length))

function fitTo(digits: number, places: number) {
  const bound = powerOfTen(digits)
  return signature(['decimal'], 'decimal', (value) => {
    const rounded = rescale(value, places)
    if (rounded.units < bound && rounded.units > -bound) return rounded
    throw new Problem('out_of_range', `${formatDecimal(value)} does not fit in DECIMAL(${digits}, ${places})`)
  })
}

/** Types that can be cast to one another. Text and json can be cast to any, and any but an interval to them. */
function familyOf(type: TermType): string {
  if (type === 'date' || type === 'timestamp') return 'time'
  return isNumeric(storageOf(type)) ? 'number' : type
}

const asJson = (term: Term): Term => ({
  type: 'json',
  place: term.place,
  column: term.column,
  run: (frame, rows) => jsonCells(term.run(frame, rows), rows, frame.size, failIn(term, frame.fail)),
})

function converted(term: Term, to: CastTarget['type'], place: Place): Term {
  const from = term.type
  const textual = isLoose(term) || storageOf(from) === 'text'
  if (!textual && familyOf(from) !== familyOf(to) && (from === 'interval' || (to !== 'text' && to !== 'json'))) {
    const hint = 'EXTRACT(EPOCH FROM x) gives seconds, TO_TIMESTAMP(seconds) takes them, and TO_DATE reads digits.'
    throw new ExpressionError(`cannot cast ${nounOf(term)} to ${to}`, place, hint)
  }
  if (to === 'json' && textual && !term.constant) return asJson(term)
  if (from === to || from === 'null') return decode(term, to)
  if (to === 'interval') return from === 'literal' ? decode(term, to) : apply(intervalOf, [term], place)
  if (to === 'date') return apply(dateOf, [term], place)
  if (familyOf(to) !== 'number' || (textual && !isLoose(term))) return decode(term, to)
  if (from === 'bool') return decode(apply(zeroOrOne, [term], place), to)
  if (to === 'bool' && !textual) return apply(isNonZero, [term], place)
  if (to !== 'int') return decode(term, to)
  return from === 'float' ? decode(apply(roundedFloat, [term], place), to) : apply(roundedExact, [term], place)
}

export function cast(operand: Term, { type, sizes }: CastTarget, place: Place): Term {
  const term = converted(operand, type, place)
  if (sizes.length === 0) return { ...term, place }
  return apply(type === 'text' ? cutTo(sizes[0]) : fitTo(sizes[0], sizes[1]), [term], place)
}

const ignore = () => {}

/** Gives null where the cast fails. A failure inside the operand still fails the row. */
export function tryCast(operand: Term, target: CastTarget, place: Place): Term {
  const type = operand.type === 'literal' ? 'text' : operand.type
  const attempted = type === 'null' ? operand : standIn({ ...operand, type, constant: undefined }, 0)
  const { run } = cast(attempted, target, place)
  return {
    type: target.type,
    place,
    run: (frame, rows) => run(frameOf(frame.batch, ignore, [operand.run(frame, rows)]), rows),
  }
}
