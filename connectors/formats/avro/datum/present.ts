import { formatValue, toJs } from '../../../../lib/data/convert.js'
import { orMisfit, type Shape } from '../schema/shape.js'

type Fields = Record<string, unknown>

/** The branch that an object was read from, where its union has others that it might fit as well. */
export const branchNames = new WeakMap<object, string>()

/** A value in avsc's form as plain data: a union is its value alone, and a logical type is what it stands for. */
export function present(shape: Shape, stored: unknown): unknown {
  const { kind, leaf, parts, names } = shape
  if (stored === null) return null
  if (leaf) {
    const scalar = orMisfit(leaf.toScalar(stored))
    // A Date would lose the microseconds.
    return leaf.type === 'timestamp' ? formatValue(scalar, 'timestamp') : toJs(scalar, leaf.type)
  }
  if (kind === 'array') return (stored as unknown[]).map((item) => present(parts[0], item))

  const fields = stored as Fields
  if (kind === 'union') {
    const [name] = Object.keys(fields)
    const value = present(parts.find(({ type }) => type.branchName === name) as Shape, fields[name])
    if (typeof value === 'object' && value !== null && parts.filter(({ kind }) => kind !== 'null').length > 1)
      branchNames.set(value, name)
    return value
  }
  const object: Fields = {}
  if (kind === 'map') for (const key of Object.keys(fields)) object[key] = present(parts[0], fields[key])
  else for (let i = 0; i < names.length; i++) object[names[i]] = present(parts[i], fields[names[i]])
  return object
}
