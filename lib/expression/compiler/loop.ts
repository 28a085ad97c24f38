// The loop around a scalar function. One hand-written loop would see every function and every type, and V8 would
// inline none of them; a copy for each signature sees one, and so its decimals never reach the heap.
// The source is made only of the fragments below. Constants arrive as arguments.

import { type Fail, Problem } from '../../data/problem.js'
import { MOST_TEXT_BYTES, type TextCells } from '../../data/text-cells.js'
import { isNumeric, isScaled, type Type } from '../../data/types.js'
import { type Numbers, type Rows, setValue, type Values } from '../../data/vector.js'
import type { Signature } from '../functions/signature.js'
import { storageOf } from './term.js'

/** An operand comes as one scalar, as a decoded vector of a type, or as a cursor over undecoded cells. */
export type Shape = Type | 'constant' | 'cell'

export type Loop = (operands: unknown[], rows: Rows, result: Numbers | Values, fail: Fail) => void

/** It lists the rows that it leaves undone in `left`, and gives their count. */
export type Utf8Loop = (operands: unknown[], rows: Rows, result: Numbers | TextCells, left: Rows) => number

interface Access {
  declare: string
  isNull: string
  value: string
}

function accessTo(shape: Shape, n: number): Access {
  if (shape === 'constant' || shape === 'cell') {
    const value = `operand${n}`
    return {
      declare: `const ${value} = operands[${n}]`,
      isNull: shape === 'cell' ? `!${value}.seek(row)` : 'false',
      value,
    }
  }
  const declare = `const { values: values${n}, nulls: nulls${n}, scales: scales${n}, wide: wide${n} } = operands[${n}]`
  const cell = `values${n}[row]`
  if (!isNumeric(shape)) return { declare, isNull: `${cell} == null`, value: cell }
  const isNull = `nulls${n}[row] === 1`
  if (shape === 'date') return { declare, isNull, value: `${cell} | 0` }
  const whole = `(Number.isNaN(${cell}) ? wide${n}[row] : ${cell})`
  const plain = shape === 'float' ? cell : shape === 'bool' ? `${cell} === 1` : whole
  return { declare, isNull, value: isScaled(shape) ? `{ units: ${whole}, scale: scales${n}[row] }` : plain }
}

/** `setValue(result, row, value)`, with the common case spelled out. */
function store(type: Type): string {
  if (!isNumeric(type)) return 'values[row] = value'
  const [common, assign] = isScaled(type)
    ? [`value !== null && typeof value.units === 'number'`, 'values[row] = value.units; scales[row] = value.scale']
    : [`typeof value === '${type === 'bool' ? 'boolean' : 'number'}'`, 'values[row] = +value']
  return `if (${common}) { ${assign} } else setValue(result, row, value)`
}

const STORE_NULL = 'setValue(result, row, null)'

/** What a loop does with a row: where an operand is null, and otherwise, given the operands' values. */
interface Body {
  onNull: string
  onValues(values: string): string
}

const calling = (type: Type): Body => ({
  onNull: STORE_NULL,
  onValues: (values) => `
    try {
      const value = call(${values})
      ${store(type)}
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      failOrLeft(row, thrown)
      ${STORE_NULL}
    }`,
})

function callingOnUtf8(type: Type, shapes: Shape[]): Body {
  const escapes =
    shapes.flatMap((shape, n) => (shape === 'cell' ? `operand${n}.isEscaped()` : [])).join(' || ') || 'false'
  const leave = 'failOrLeft[leftCount++] = row'
  if (type !== 'text') {
    const onValues = (values: string) => `
      const value = ${escapes} ? undefined : call(${values})
      if (value === undefined) ${leave}
      else ${store(type)}`
    return { onNull: STORE_NULL, onValues }
  }
  const onValues = (values: string) => `
    if (!(${escapes}) && out.length < ${MOST_TEXT_BYTES} && call(out, ${values})) result.keep(row)
    else {
      result.discard()
      ${leave}
    }`
  return { onNull: 'result.keepNull(row)', onValues }
}

let generated = 0

function generate(call: unknown, seesNull: boolean | undefined, shapes: Shape[], { onNull, onValues }: Body): unknown {
  const operands = shapes.map(accessTo)
  const skips = seesNull ? [] : operands.map((_, n) => `isNull${n}`)
  const values = operands.map(({ value }, n) => (seesNull ? `isNull${n} ? null : ${value}` : value))
  // V8 shares what it has learnt between functions with the same source, so each gets a name of its own.
  const source = `return function loop${generated++}(operands, rows, result, failOrLeft) {
    ${operands.map(({ declare }) => declare).join('\n')}
    const { values, scales, out } = result
    let leftCount = 0
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      ${operands.map(({ isNull }, n) => `const isNull${n} = ${isNull}`).join('\n')}
      if (${skips.join(' || ') || 'false'}) ${onNull}
      else { ${onValues(values.join(', '))} }
    }
    return leftCount
  }`
  return new Function('call', 'setValue', 'Problem', source)(call, setValue, Problem)
}

const loops = new WeakMap<Signature, Map<string, unknown>>()

function kept(signature: Signature, key: string, make: () => unknown): unknown {
  const byKey = loops.get(signature) ?? new Map<string, unknown>()
  if (!byKey.has(key)) loops.set(signature, byKey.set(key, make()))
  return byKey.get(key)
}

export function loopFor(signature: Signature, shapes: Shape[]): Loop {
  const { call, seesNull, returns } = signature
  return kept(signature, shapes.join(), () => generate(call, seesNull, shapes, calling(storageOf(returns)))) as Loop
}

export function utf8LoopFor(signature: Signature, shapes: Shape[]): Utf8Loop {
  const { utf8, seesNull, returns } = signature
  const make = () => generate(utf8, seesNull, shapes, callingOnUtf8(storageOf(returns), shapes))
  return kept(signature, `utf8 ${shapes}`, make) as Utf8Loop
}
