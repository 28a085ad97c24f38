import { Fault } from '../component/errors.js'
import type { Output, Step } from '../component/operator.js'
import { namesOf, type Schema } from '../component/schema.js'
import type { Batch } from '../data/batch.js'

/** The members of a step whose second argument is an `Output`. */
const emitters: PropertyKey[] = ['push', 'absorb', 'flush'] satisfies (keyof Step)[]

/** A user's step, which fails the run rather than lose rows on a port, or cells in a column, that it has not declared. */
export function checkedStep(step: Step, ports: readonly string[], input: Schema): Step {
  /** A step may pass on any column that it was given, and leave it to its schema to drop it. */
  const given = new Set<string>()

  function check(port: string, batch: Batch): void {
    if (!ports.includes(port)) throw new Fault(`the operator has no port ${port}`, { hint: 'List it in ports.' })
    if (!(batch?.columns instanceof Map)) {
      throw new Fault('the operator emitted something other than a batch', { hint: 'Make one with batchOfObjects.' })
    }
    const schema = step.schemas?.[port] ?? input
    const declared = new Set(namesOf(schema))
    const stray = !schema.openAt && [...batch.columns.keys()].find((name) => !declared.has(name) && !given.has(name))
    if (!stray) return
    const hint = `Add it to the step's schemas.${port}, with schemaWith.`
    throw new Fault(`the operator emitted a column ${stray} that it has not declared`, { hint })
  }

  const checking = (out: Output): Output =>
    Object.assign(Object.create(out), {
      emit(port: string, batch: Batch) {
        check(port, batch)
        out.emit(port, batch)
      },
    })

  return new Proxy(step, {
    get(_, name) {
      const member = Reflect.get(step, name)
      if (typeof member !== 'function') return member
      if (!emitters.includes(name)) return member.bind(step)
      return (first: unknown, out: Output, ...rest: unknown[]) => {
        if (name === 'push') for (const column of (first as Batch).columns.keys()) given.add(column)
        return member.call(step, first, checking(out), ...rest)
      }
    },
  })
}
