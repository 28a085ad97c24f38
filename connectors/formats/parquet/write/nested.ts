import { convert } from '../../../../lib/data/convert.js'
import { Problem } from '../../../../lib/data/problem.js'
import type { Shape } from '../shape.js'
import type { Strip } from './strip.js'

const misfit = ({ name, kind }: Shape) =>
  new Problem('does_not_fit', `${name} must be a ${kind === 'leaf' ? 'value' : kind}`)

function addNothing({ leaves }: Shape, repetition: number, definition: number, strips: Strip[]): undefined {
  for (const { index } of leaves) strips[index].addLevels(repetition, definition)
}

function itemsOf({ kind, parts: [entry] }: Shape, value: object): unknown[] | undefined {
  if (kind === 'list') return Array.isArray(value) ? value : undefined
  const [key, item] = entry.parts
  return Object.entries(value).map((pair) => ({ [key.name]: pair[0], [item.name]: pair[1] }))
}

/** Takes a nested value apart, into the strips of its leaves. After a problem, the strips are of no use. */
export function addNested(shape: Shape, value: unknown, repetition: number, strips: Strip[]): Problem | undefined {
  const { kind, parts, leaves, definition } = shape
  if (value === null || value === undefined) {
    return shape.optional ? addNothing(shape, repetition, definition - 1, strips) : misfit(shape)
  }
  if (kind === 'leaf') {
    const [{ index, type }] = leaves
    const scalar = convert(value, typeof value === 'string' && type !== 'json' ? 'text' : 'json', type)
    strips[index].addLevels(repetition, definition)
    return scalar instanceof Problem ? scalar : strips[index].addScalar(scalar)
  }
  if (typeof value !== 'object') return misfit(shape)
  let problem: Problem | undefined
  if (kind === 'struct') {
    for (const part of parts)
      problem ??= addNested(part, (value as Record<string, unknown>)[part.name], repetition, strips)
    return problem
  }
  const items = itemsOf(shape, value)
  if (!items) return misfit(shape)
  if (items.length === 0) return addNothing(shape, repetition, definition, strips)
  for (const [i, item] of items.entries())
    problem ??= addNested(parts[0], item, i ? shape.repetition : repetition, strips)
  return problem
}
