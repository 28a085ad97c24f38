// Runs one signature over a batch: on UTF-8 where it and the operands allow, and else on decoded values.

import { Cell } from '../../data/cell.js'
import { read } from '../../data/read.js'
import { allocate } from '../../data/scratch.js'
import { beginTextCells, mergeTexts } from '../../data/text-cells.js'
import { type Numbers, newVector, type Rows, type Spans, type Values, type Vector } from '../../data/vector.js'
import { isText, type Signature } from '../functions/signature.js'
import { joinBranches, rowsWithout } from './branches.js'
import { loopFor, type Shape, utf8LoopFor } from './loop.js'
import { inputAt } from './overload.js'
import { type Frame, type Run, storageOf, type Term } from './term.js'

const shapeOf = (term: Term): Shape => (term.constant ? 'constant' : storageOf(term.type))

/** The operands are decoded as the signature takes them. */
export function runDecoded(signature: Signature, operands: Term[]): Run {
  const loop = loopFor(signature, operands.map(shapeOf))
  return (frame, rows) => {
    const values = operands.map((term) => (term.constant ? term.constant.value : term.run(frame, rows)))
    const result = newVector(storageOf(signature.returns), frame.size)
    loop(values, rows, result, frame.fail)
    return result
  }
}

const isUtf8 = (term: Term) => typeof term.constant?.value !== 'string' || term.constant.value.isWellFormed()

const spansOf = (vector: Vector, rows: Rows, size: number): Spans | undefined =>
  vector.kind === 'spans' ? vector : mergeTexts([{ vector, rows }], size)

/** `given` are the operands before they were decoded. */
export function runOnUtf8(signature: Signature, given: Term[], operands: Term[]): Run {
  if (!operands.every(isUtf8)) return runDecoded(signature, operands)
  const type = storageOf(signature.returns)
  const takesText = operands.map((_, n) => isText(inputAt(signature, n)))
  const isCell = operands.map((term, n) => takesText[n] && !term.constant)
  const constants = operands.map((term) => term.constant?.value)
  const fixed = constants.map((value, n) => (takesText[n] && typeof value === 'string' ? Cell.of(value) : value))
  const shapes = operands.map(shapeOf)
  const cellShapes = shapes.map((shape, n) => (isCell[n] ? 'cell' : shape))

  function onStrings(inputs: unknown[], rows: Rows, result: Numbers | Values, { size, fail }: Frame): Vector {
    const values = inputs.map((input, n) => (isCell[n] ? read(input as Vector, 'text', rows, size, fail) : input))
    loopFor(signature, shapes)(values, rows, result, fail)
    return result
  }

  return (frame, rows) => {
    const { size } = frame
    const inputs = operands.map((term, n) =>
      term.constant ? constants[n] : (isCell[n] ? given[n] : term).run(frame, rows),
    )
    const spans = inputs.map((input, n) => (isCell[n] ? spansOf(input as Vector, rows, size) : null))
    if (spans.includes(undefined)) return onStrings(inputs, rows, newVector(type, size), frame)

    const values = spans.map((cells, n) => (cells ? new Cell(cells) : operands[n].constant ? fixed[n] : inputs[n]))
    const result = type === 'text' ? beginTextCells(size) : (newVector(type, size) as Numbers)
    const room = allocate(Int32Array, rows.length)
    const left = room.subarray(0, utf8LoopFor(signature, cellShapes)(values, rows, result, room))
    if ('kind' in result) return left.length > 0 ? onStrings(inputs, left, result, frame) : result

    const done = result.finish()
    if (left.length === 0) return done
    const rest = { vector: onStrings(inputs, left, newVector(type, size), frame), rows: left }
    if (left.length === rows.length) return rest.vector
    return joinBranches([{ vector: done, rows: rowsWithout(rows, left, size) }, rest], type, frame)
  }
}
