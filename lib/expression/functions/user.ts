import { convert, toJs } from '../../data/convert.js'
import { suggestName } from '../../data/names.js'
import { Problem } from '../../data/problem.js'
import { type DeclarableType, declarableTypes } from '../../data/types.js'
import type { Callable } from '../compiler/apply.js'
import type { UserFunction } from '../scope.js'

/** How JavaScript sees a value of each type. */
export interface Seen {
  text: string
  /** A bigint only past 2^53. */
  int: number | bigint
  decimal: string
  float: number
  bool: boolean
  date: string
  timestamp: Date
  bytes: Buffer
  json: unknown
}

/** What else a function may give back for a type. */
interface Given extends Omit<Seen, 'decimal' | 'date' | 'timestamp' | 'bytes'> {
  decimal: string | number | bigint
  date: string | Date
  timestamp: string | Date
  bytes: Uint8Array
}

export interface FunctionDefinition<Parameters extends readonly DeclarableType[], Returns extends DeclarableType> {
  name: string
  summary?: string
  parameters: Parameters
  returns: Returns
  call(
    ...values: { -readonly [Position in keyof Parameters]: Seen[Parameters[Position]] }
  ): Given[Returns] | null | undefined
}

/**
 * Describes a synchronous function for use in expressions. A null argument gives null without a call.
 *
 * @example defineFunction({ name: 'DOMAIN', parameters: ['text'], returns: 'text', call: (email) => email.split('@')[1] })
 */
export function defineFunction<const Parameters extends readonly DeclarableType[], Returns extends DeclarableType>(
  definition: FunctionDefinition<Parameters, Returns>,
): UserFunction {
  const { name, parameters, returns, call } = definition
  if (typeof name !== 'string' || !/^[\p{L}_][\p{L}\d_]*$/u.test(name)) {
    throw new TypeError(`a function's name must be letters, digits and underscores, not ${JSON.stringify(name)}`)
  }
  if (!Array.isArray(parameters)) throw new TypeError(`function ${name} needs parameters: a list of types`)
  if (typeof call !== 'function') throw new TypeError(`function ${name} needs call: the function to run`)
  for (const type of [...parameters, returns]) {
    if (declarableTypes.includes(type)) continue
    throw new TypeError(
      `function ${name} has the unknown type ${type}. ${suggestName(String(type), declarableTypes, 'types')}`,
    )
  }
  return definition as unknown as UserFunction
}

function callWithScalars(own: UserFunction, scalars: unknown[]): unknown {
  const { name, parameters, returns } = own
  let result: unknown
  try {
    result = own.call(...scalars.map((value, position) => toJs(value, parameters[position]) as never))
  } catch (thrown) {
    throw new Problem(
      'function_threw',
      `${name} threw: ${thrown instanceof Error ? thrown.message : String(thrown)}`,
      thrown,
    )
  }
  if (result instanceof Promise) {
    // The row fails either way, and a rejection that nothing awaits would end the process.
    result.catch(() => {})
    throw new Problem('wrong_type', `${name} returned a promise; do asynchronous work in a map stage`)
  }
  const value = result === null || result === undefined ? null : convert(result, 'json', returns)
  if (value instanceof Problem) throw new Problem(value.code, `the result of ${name}: ${value.message}`)
  return value
}

const callables = new WeakMap<UserFunction, Callable>()

export function userCallable(own: UserFunction): Callable {
  const { name, parameters, returns } = own
  const callable = callables.get(own) ?? {
    name,
    usage: `${name}(${parameters.join(', ')})`,
    signatures: [{ inputs: parameters, returns, impure: true, call: (...scalars) => callWithScalars(own, scalars) }],
  }
  callables.set(own, callable)
  return callable
}
