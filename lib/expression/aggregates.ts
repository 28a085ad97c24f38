import { ExpressionError, type Place } from './scope.js'
import { parse } from './syntax/parse.js'
import { type AggregateName, isAggregate, type Node, type NodeOf } from './syntax/tree.js'

export interface AggregateCall {
  name: AggregateName
  distinct: boolean
  place: Place
  /** Left out for `COUNT(*)`. */
  operand?: Place
}

/** The outermost aggregate calls in some trees. It keeps its own stack, since the depth is not checked yet. */
function callsIn(trees: readonly Node[]): NodeOf<'call'>[] {
  const calls: NodeOf<'call'>[] = []
  const open: unknown[] = [trees]
  while (open.length > 0) {
    const item = open.pop()
    if (typeof item !== 'object' || item === null) continue
    const node = item as Node
    if (node.kind === 'call' && isAggregate(node.name.toUpperCase())) calls.push(node)
    else for (const child of Object.values(item)) open.push(child)
  }
  return calls.sort((a, b) => a.place.start - b.place.start)
}

function checked({ name: spelled, operands, over, place }: NodeOf<'call'>): AggregateCall {
  const name = spelled.toUpperCase() as AggregateName
  const [inner] = callsIn(operands)
  if (inner) {
    const hint = 'Compute the inner one in an aggregate stage ahead of this one.'
    throw new ExpressionError('one aggregate cannot be inside another', inner.place, hint)
  }
  if (over && name !== 'COUNT') throw new ExpressionError(`only COUNT takes ${over}`, place, `Write ${name}(x).`)
  if (over !== '*' && operands.length !== 1) {
    const hint = name === 'COUNT' ? 'Write COUNT(*), COUNT(x) or COUNT(DISTINCT x).' : `Write ${name}(x).`
    throw new ExpressionError(`${name} takes one argument`, place, hint)
  }
  return { name, distinct: over === 'DISTINCT', place, operand: operands[0]?.place }
}

/** The aggregate calls in an expression, from left to right. Throws an `ExpressionError` for one that is wrong. */
export const findAggregates = (text: string): AggregateCall[] => callsIn([parse(text)]).map(checked)
