import { namesMatching, nearestName } from '../data/names.js'
import { call, wrongCount } from './compiler/apply.js'
import { type Form, forms } from './compiler/forms.js'
import type { Term } from './compiler/term.js'
import { dateFunctions } from './functions/dates.js'
import { numberFunctions } from './functions/numbers.js'
import type { BuiltIn } from './functions/signature.js'
import { textFunctions } from './functions/text.js'
import { userCallable } from './functions/user.js'
import { ExpressionError, type Scope } from './scope.js'
import { isAggregate, type NodeOf } from './syntax/tree.js'

const nameOf = ({ usage }: { usage: string }) => usage.split('(')[0]

const builtIns = new Map<string, BuiltIn | Form>(
  [...forms, ...textFunctions, ...numberFunctions, ...dateFunctions].map((entry) => [nameOf(entry), entry]),
)

/** What other dialects of SQL call the same functions. */
const aliases = new Map(
  Object.entries({
    BTRIM: 'TRIM',
    CEIL: 'CEILING',
    CHAR_LENGTH: 'LENGTH',
    CHARACTER_LENGTH: 'LENGTH',
    CURRENT_TIMESTAMP: 'NOW',
    DATE_PART: 'EXTRACT',
    GETDATE: 'NOW',
    IF: 'IIF',
    IFNULL: 'COALESCE',
    INSTR: 'STRPOS',
    LEN: 'LENGTH',
    LOG10: 'LOG',
    NVL: 'COALESCE',
    POSITION: 'STRPOS',
    POW: 'POWER',
    SUBSTR: 'SUBSTRING',
  }),
)

function unknownFunction({ name, namePlace }: NodeOf<'call'>, scope: Scope): ExpressionError {
  if (isAggregate(name.toUpperCase())) {
    const hint = 'Use it in an aggregate stage. Within one row, use +, LEAST or GREATEST.'
    return new ExpressionError(`${name} works on many rows, and an expression sees one`, namePlace, hint)
  }
  const known = [...scope.functions.map((own) => own.name), ...builtIns.keys(), ...aliases.keys(), 'CAST', 'TRY_CAST']
  const nearest = nearestName(name, known)
  const hint = nearest ? `Did you mean ${nearest}?` : '`millrace list` shows the functions.'
  return new ExpressionError(`unknown function ${name}`, namePlace, hint)
}

/** Finds the function that a call names, and gives what applies it to the compiled operands. */
export function findFunction(node: NodeOf<'call'>, scope: Scope): (operands: Term[]) => Term {
  const { place } = node
  const [ownName] = namesMatching(
    node.name,
    scope.functions.map((own) => own.name),
  )
  const own = scope.functions.find(({ name }) => name === ownName)
  if (own) return (operands) => call(userCallable(own), operands, place)

  const name = node.name.toUpperCase()
  const entry = builtIns.get(aliases.get(name) ?? name)
  if (!entry) throw unknownFunction(node, scope)
  if ('signatures' in entry) return (operands) => call({ name, ...entry }, operands, place)
  const [least, most] = entry.counts
  const count = node.operands.length
  if (count < least || count > most) throw wrongCount({ name, ...entry }, count, place)
  return (operands) => entry.build(operands, place, scope)
}

export interface FunctionDescription {
  name: string
  signature: string
  summary: string
}

/** The built-in functions, in the order of their names. */
export function describeFunctions(): FunctionDescription[] {
  const described = Array.from(builtIns, ([name, { usage, summary }]) => ({ name, signature: usage, summary }))
  for (const [name, original] of aliases) {
    const usage = (builtIns.get(original) as BuiltIn | Form).usage.replace(original, name)
    const signature = name === 'POSITION' ? 'POSITION(part IN text)' : usage
    described.push({ name, signature, summary: `The same as ${original}.` })
  }
  described.push(
    { name: 'CAST', signature: 'CAST(value AS type)', summary: 'The value as another type.' },
    { name: 'TRY_CAST', signature: 'TRY_CAST(value AS type)', summary: 'As CAST, but null where that would fail.' },
  )
  return described.sort((a, b) => (a.name < b.name ? -1 : 1))
}
