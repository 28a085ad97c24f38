// The loop around a scalar function. One hand-written loop would see every function and every type, and V8 would
// inline none of them; a copy for each signature sees one, and so its decimals never reach the heap.
// The source is made only of the fragments below. Constants arrive as arguments.

import { type Fail, Problem } from '../../data/problem.js'
import { isNumeric, isScaled, type Type } from '../../data/types.js'
import { type Numbers, type Rows, setValue, type Values } from '../../data/vector.js'
import type { Signature } from '../functions/signature.js'

/** An operand comes as one scalar, or as a decoded vector of a type. */
export type Shape = Type | 'constant'

export type Loop = (operands: unknown[], rows: Rows, result: Numbers | Values, fail: Fail) => void

interface Access {
  declare: string
  isNull: string
  value: string
}

function accessTo(shape: Shape, n: number): Access {
  if (shape === 'constant')
    return { declare: `const constant${n} = operands[${n}]`, isNull: 'false', value: `constant${n}` }
  const declare = `const { values: values${n}, nulls: nulls${n}, scales: scales${n}, wide: wide${n} } = operands[${n}]`
  const cell = `values${n}[row]`
  if (!isNumeric(shape)) return { declare, isNull: `${cell} == null`, value: cell }
  const whole = `(Number.isNaN(${cell}) ? wide${n}[row] : ${cell})`
  const plain = shape === 'float' ? cell : shape === 'bool' ? `${cell} === 1` : whole
  const value = isScaled(shape) ? `{ units: ${whole}, scale: scales${n}[row] }` : plain
  return { declare, isNull: `nulls${n}[row] === 1`, value }
}

/** `setValue(result, row, value)`, with the common case spelled out. */
function store(type: Type): string {
  if (!isNumeric(type)) return 'values[row] = value'
  const [common, assign] = isScaled(type)
    ? [`value !== null && typeof value.units === 'number'`, 'values[row] = value.units; scales[row] = value.scale']
    : [`typeof value === '${type === 'bool' ? 'boolean' : 'number'}'`, 'values[row] = +value']
  return `if (${common}) { ${assign} } else setValue(result, row, value)`
}

let generated = 0

function generate({ call, seesNull }: Signature, shapes: Shape[], returns: Type): Loop {
  const operands = shapes.map(accessTo)
  const skips = seesNull ? [] : operands.map(({ isNull }) => isNull)
  const values = operands.map(({ isNull, value }) => (seesNull ? `${isNull} ? null : ${value}` : value))
  // V8 shares what it has learnt between functions with the same source, so each gets a name of its own.
  const source = `return function loop${generated++}(operands, rows, result, fail) {
    ${operands.map(({ declare }) => declare).join('\n')}
    const { values, scales } = result
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      if (${skips.join(' || ') || 'false'}) {
        setValue(result, row, null)
        continue
      }
      try {
        const value = call(${values.join(', ')})
        ${store(returns)}
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown
        fail(row, thrown)
        setValue(result, row, null)
      }
    }
  }`
  return new Function('call', 'setValue', 'Problem', source)(call, setValue, Problem)
}

const loops = new WeakMap<Signature, Map<string, Loop>>()

export function loopFor(signature: Signature, shapes: Shape[], returns: Type): Loop {
  const byShapes = loops.get(signature) ?? new Map<string, Loop>()
  const loop = byShapes.get(shapes.join()) ?? generate(signature, shapes, returns)
  loops.set(signature, byShapes.set(shapes.join(), loop))
  return loop
}
