import type { DeclarableType } from '../../data/types.js'
import type { Place } from '../scope.js'

export type Comparator = '=' | '<>' | '<' | '<=' | '>' | '>=' | 'IS DISTINCT FROM'

export type Operator = '+' | '-' | '*' | '/' | '%' | '^' | '||' | '~' | '~*' | 'DIV'

const aggregateNames = ['COUNT', 'SUM', 'AVG', 'MIN', 'MAX', 'FIRST', 'LAST'] as const

export type AggregateName = (typeof aggregateNames)[number]

/** `name` is in capitals. */
export const isAggregate = (name: string): name is AggregateName => aggregateNames.includes(name as AggregateName)

/** The target of a cast, with the numbers in `DECIMAL(10, 2)` or `VARCHAR(5)`. */
export interface CastTarget {
  type: DeclarableType | 'interval'
  sizes: number[]
}

export interface Shapes {
  null: object
  bool: { value: boolean }
  number: { digits: string }
  text: { value: string }
  parameter: { name: string }
  /** `a.b` is one column's name or a field of `a`, and only the scope can say which. */
  column: { path: string[]; doubleQuoted: boolean }
  field: { operand: Node; name: string }
  sign: { operator: '+' | '-'; operand: Node }
  /** Operators applied from left to right. It is a list so that a long sum needs no deep recursion. */
  chain: { first: Node; links: { operator: Operator; operand: Node }[] }
  logic: { operator: 'AND' | 'OR'; operands: Node[] }
  not: { operand: Node }
  is: { operand: Node; value: 'NULL' | 'TRUE' | 'FALSE' | 'UNKNOWN' }
  compare: { operator: Comparator; left: Node; right: Node }
  between: { operand: Node; low: Node; high: Node }
  in: { operand: Node; items: Node[] }
  like: { operand: Node; pattern: Node; escape: string; ignoreCase: boolean }
  case: { operand?: Node; branches: { when: Node; result: Node }[]; otherwise?: Node }
  cast: { operand: Node; target: CastTarget; lenient: boolean }
  /** Only an aggregate has `over`, which stands for the start of `COUNT(*)` or `COUNT(DISTINCT x)`. */
  call: { name: string; namePlace: Place; operands: Node[]; over?: '*' | 'DISTINCT' }
}

export type NodeOf<Kind extends keyof Shapes> = { kind: Kind; place: Place } & Shapes[Kind]

export type Node = { [Kind in keyof Shapes]: NodeOf<Kind> }[keyof Shapes]
