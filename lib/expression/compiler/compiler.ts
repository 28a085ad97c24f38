import { decimalOf, MAX_DIGITS } from '../../data/decimal.js'
import { findFunction } from '../catalog.js'
import { operators, signs } from '../functions/operators.js'
import { signature } from '../functions/signature.js'
import { likeMatcher } from '../kernels/like.js'
import { FALSE, TRUE, UNKNOWN } from '../kernels/outcomes.js'
import { checkDepth } from '../limits.js'
import { ExpressionError, type Place, type Scope } from '../scope.js'
import type { Comparator, Node, NodeOf, Shapes } from '../syntax/tree.js'
import { call } from './apply.js'
import { cast, tryCast } from './cast.js'
import { choose } from './choose.js'
import { compare, matchText, type NullOrder, questionOf } from './compare.js'
import { orRefuse } from './decode.js'
import { all, condition, hasTruth, isNull, not, some, testOf } from './logic.js'
import { membership } from './membership.js'
import { columnTerm, fieldTerm, numberTerm, parameterTerm, parameterTerms } from './names.js'
import { constant, frameOf, isLoose, type Run, shared, standIn, type Term, type Test } from './term.js'

/** Turns a syntax tree into terms, checking names and types on the way. */
export class Compiler {
  private depth = 0

  constructor(
    readonly scope: Scope,
    private readonly nullOrder?: NullOrder,
  ) {}

  term(node: Node): Term {
    checkDepth(++this.depth, node.place)
    const term = visitors[node.kind](node as never, this)
    this.depth--
    return term
  }

  test(node: Node): Test {
    return testOf(this.term(node))
  }

  compare(left: Term, operator: Comparator, right: Node): Test {
    return compare(left, this.term(right), questionOf(operator, this.nullOrder))
  }
}

/** The last term of a chain, after the steps that lead to it. */
function following(steps: Run[], { type, run: last, toRound }: Term, place: Place): Term {
  const [start, ...rest] = [...steps, last]
  const run: Run = (frame, rows) =>
    rest.reduce((vector, step) => step(frameOf(frame.batch, frame.fail, [vector]), rows), start(frame, rows))
  return { type, place, run, toRound: toRound && ((places) => following(steps, toRound(places), place)) }
}

const visitors: { [Kind in keyof Shapes]: (node: NodeOf<Kind>, compiler: Compiler) => Term } = {
  null: ({ place }) => constant('null', null, place),
  bool: ({ value, place }) => constant('bool', value, place),
  text: ({ value, place }) => constant('literal', value, place),
  parameter: (node, { scope }) => parameterTerm(node, scope),
  column: (node, { scope }) => columnTerm(node, scope),
  field: ({ operand, name, place }, compiler) => fieldTerm(compiler.term(operand), name, place),
  not: ({ operand, place }, compiler) => condition(not(compiler.test(operand)), place),

  number({ digits, place }) {
    const value = decimalOf(digits)
    if (value) return numberTerm(value, place)
    throw new ExpressionError(`a number may have at most ${MAX_DIGITS} digits on each side of its point`, place)
  },

  sign: ({ operator, operand, place }, compiler) =>
    call({ name: operator, signatures: signs[operator] }, [compiler.term(operand)], place),

  chain({ first, links, place }, compiler) {
    // Each step is handed the result of the one before, so that running them takes a loop and not a deep stack.
    const steps: Run[] = []
    let result = compiler.term(first)
    for (const { operator, operand } of links) {
      if (!result.constant) steps.push(result.run)
      const operands = [standIn(result, 0), compiler.term(operand)]
      result = call({ name: operator, signatures: operators[operator] }, operands, { ...place, end: operand.place.end })
    }
    return result.constant || steps.length === 0 ? result : following(steps, result, place)
  },

  logic({ operator, operands, place }, compiler) {
    const tests = operands.map((operand) => compiler.test(operand))
    return condition(operator === 'AND' ? all(tests) : some(tests), place)
  },

  is({ operand, value, place }, compiler) {
    if (value === 'NULL') return condition(isNull(compiler.term(operand)), place)
    return condition(hasTruth(compiler.test(operand), { TRUE, FALSE, UNKNOWN }[value]), place)
  },

  compare: ({ left, operator, right, place }, compiler) =>
    condition(compiler.compare(compiler.term(left), operator, right), place),

  between({ operand, low, high, place }, compiler) {
    const subject = shared(compiler.term(operand))
    return condition(all([compiler.compare(subject, '>=', low), compiler.compare(subject, '<=', high)]), place)
  },

  in({ operand, items, place }, compiler) {
    const termsOf = (item: Node) =>
      item.kind === 'parameter' ? parameterTerms(item, compiler.scope) : compiler.term(item)
    return condition(membership(compiler.term(operand), items.flatMap(termsOf)), place)
  },

  like(node, compiler) {
    const { place } = node
    const operand = compiler.term(node.operand)
    const pattern = compiler.term(node.pattern)
    const matcherOf = (text: string) => likeMatcher(text, node.escape, node.ignoreCase)
    const fixed = pattern.constant?.value
    if (typeof fixed === 'string' && (isLoose(operand) || operand.type === 'text')) {
      const matcher = orRefuse(() => matcherOf(fixed), pattern.place)
      return condition(matchText(operand, matcher, questionOf('=')), place)
    }
    const signatures = [signature(['text', matcherOf], 'bool', (text, matcher) => matcher.matches(text))]
    return call({ name: node.ignoreCase ? 'ILIKE' : 'LIKE', signatures }, [operand, pattern], place)
  },

  case({ operand, branches, otherwise, place }, compiler) {
    const subject = operand && shared(compiler.term(operand))
    const tests: Test[] = []
    const results: Term[] = []
    for (const { when, result } of branches) {
      tests.push(subject ? compare(subject, compiler.term(when), questionOf('=')) : compiler.test(when))
      results.push(compiler.term(result))
    }
    return choose(tests, [...results, compiler.term(otherwise ?? { kind: 'null', place })], place)
  },

  cast: ({ operand, target, lenient, place }, compiler) =>
    (lenient ? tryCast : cast)(compiler.term(operand), target, place),

  call: (node, compiler) => findFunction(node, compiler.scope)(node.operands.map((operand) => compiler.term(operand))),
}
