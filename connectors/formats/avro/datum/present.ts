import { formatValue, toJs } from '../../../../lib/data/convert.js'
import { orMisfit, type Shape } from '../schema/shape.js'

type Fields = Record<string, unknown>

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
    return present(parts.find(({ type }) => type.branchName === name) as Shape, fields[name])
  }
  const object: Fields = {}
  if (kind === 'map') for (const key of Object.keys(fields)) object[key] = present(parts[0], fields[key])
  else for (let i = 0; i < names.length; i++) object[names[i]] = present(parts[i], fields[names[i]])
  return object
}
