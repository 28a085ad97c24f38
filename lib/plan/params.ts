import { Fault } from '../component/errors.js'
import { convert, formatValue, toJs } from '../data/convert.js'
import { suggestName } from '../data/names.js'
import { isRow } from '../data/objects.js'
import { Problem } from '../data/problem.js'
import type { DeclarableType } from '../data/types.js'
import type { Parameter } from '../expression/scope.js'
import { Faults } from './flow-error.js'
import type { ParameterSpec } from './spec.js'

export type Params = ReadonlyMap<string, Parameter>

function typed(name: string, value: unknown, type: DeclarableType): Parameter {
  const scalar = value === null ? null : convert(value, 'json', type)
  if (scalar instanceof Problem) throw new Fault(`parameter ${name}: ${scalar.message}`, { path: ['params', name] })
  return { type, value: scalar === null ? null : type === 'timestamp' ? value : toJs(scalar, type) }
}

/** Text from the command line is read as the kind of value that the default is. */
function like(standard: unknown, name: string, value: unknown): Parameter {
  if (typeof value !== 'string') return { value }
  if (Array.isArray(standard)) return { value: value.split(',').map((item) => like(standard[0], name, item).value) }
  if (typeof standard === 'boolean') return typed(name, value, 'bool')
  if (typeof standard !== 'number' && typeof standard !== 'bigint') return { value }
  return typed(name, value, /^-?\d{1,18}$/.test(value) ? 'int' : 'decimal')
}

/** A default in a job file may be `${env.NAME}`, which is how the environment reaches an expression. */
const withEnvironment = (standard: unknown, name: string) =>
  Object(fill({ params: { [name]: standard } }, new Map()).params)[name]

/** `strict` refuses a value for a parameter that is not declared, which in a job file is a slip. */
export function resolveParams(
  declared: Record<string, ParameterSpec>,
  given: Record<string, unknown>,
  strict: boolean,
): Params {
  const params = new Map<string, Parameter>()
  const faults: Fault[] = []
  const values = new Map(Object.entries(given).filter(([, value]) => value !== undefined))
  for (const [name, value] of values) {
    if (Object.hasOwn(declared, name)) continue
    const hint = strict ? suggestName(name, Object.keys(declared), 'parameters') : undefined
    if (strict) faults.push(new Fault(`unknown parameter ${name}`, { hint, path: ['params'] }))
    else params.set(name, { value })
  }
  for (const [name, spec] of Object.entries(declared)) {
    try {
      const inFull: { type?: DeclarableType; default?: unknown } = isRow(spec) ? spec : { default: spec }
      const { type, default: standard } = inFull
      const value = values.has(name) ? values.get(name) : strict ? withEnvironment(standard, name) : standard
      if (value === undefined) {
        const hint = `Give it with -p ${name}=…, or in the params of run().`
        throw new Fault(`parameter ${name} has no value`, { hint, path: ['params', name] })
      }
      params.set(name, type ? typed(name, value, type) : like(standard, name, value))
    } catch (thrown) {
      faults.push(Fault.of(thrown))
    }
  }
  Faults.throwAny(faults)
  return params
}

const reference = /\$(\$?)\{([^}]*)\}/g

/** In a URL's user, password or query, an @ or & in a value would change where the rest is sent. */
const isValueInUrl = (before: string, rest: string) =>
  (/^\w+:\/\/[^/@]*$/.test(before) && /^[^/]*@/.test(rest)) || /^(\w+:\/\/|\$\{[^}]*\}\/).*\?.*=[^&]*$/.test(before)

/** Fills `${name}` and `${env.NAME}` in a stage's options. `$${` stands for `${`. */
export function fill(options: Record<string, unknown>, params: Params, expressions: readonly string[] = []) {
  function lookUp(name: string, path: PropertyKey[]): unknown {
    if (expressions.includes(path[0] as string) || expressions.includes(path.slice(0, 2).join('.'))) {
      const hint = `Write :${name.replace('env.', '')} and declare it under params, so that its value stays a value.`
      throw new Fault(`\${${name}} cannot be used in an expression`, { hint, path })
    }
    const value = name.startsWith('env.') ? process.env[name.slice(4)] : params.get(name)?.value
    if (value !== undefined) return value
    if (name.startsWith('env.')) throw new Fault(`the environment has no ${name.slice(4)}`, { hint: 'Set it.', path })
    const ofVariable = `Write \${env.${name}} for the environment's, or $\${${name}} for that very text.`
    const hint = name in process.env ? ofVariable : suggestName(name, params.keys(), 'parameters')
    throw new Fault(`unknown parameter ${name}`, { hint, path })
  }

  function filled(value: unknown, path: PropertyKey[]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => filled(item, [...path, index]))
    if (isRow(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, [...path, key])]))
    }
    if (typeof value !== 'string') return value
    // A value that is one reference keeps the parameter's type, so that `rows: ${count}` is a number.
    const alone = /^\$\{([^}]*)\}$/.exec(value)
    if (alone) return lookUp(alone[1], path)
    return value.replace(reference, (all, escaped, name, at) => {
      if (escaped) return all.slice(1)
      const found = lookUp(name, path)
      // A skipped step's output would otherwise give a path such as out/null.
      if (found === null && name.includes('.'))
        throw new Fault(`\${${name}} is null`, { hint: 'Test for that with when.', path })
      const text = formatValue(found, 'json')
      return isValueInUrl(value.slice(0, at), value.slice(at)) ? encodeURIComponent(text) : text
    })
  }

  return filled(options, []) as Record<string, unknown>
}
