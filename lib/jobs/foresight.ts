import { basename } from 'node:path'
import { allText, literally } from '../data/texts.js'
import type { Step } from './graph.js'
import type { Checking } from './step-kind.js'
import { stepKinds } from './step-kinds.js'

const writtenBy = (step: Step) => allText([step.makes, stepKinds[step.kind].writes?.(step) ?? step.options])

/** What a step can tell of the files and tables that it will find. */
export function foresight(
  earlier: Step[],
  mayBeSkipped: boolean,
): Pick<Checking, 'mayAppear' | 'mayChange' | 'isDeclared'> {
  function mayChange(name: string): boolean {
    const word = basename(name).split('*').map(literally).join('\\S*')
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])${word}(?![\\p{L}\\p{N}_])`, 'iu')
    return earlier.some((step) => pattern.test(writtenBy(step)))
  }
  const mayAppear: Checking['mayAppear'] = (what, name) => {
    const mayMake = (step: Step) => {
      const { makes } = stepKinds[step.kind]
      // A sink's path may be filled in from a parameter or a column.
      if (!makes) return what !== 'routine' && writtenBy(step).includes('{')
      return makes === 'anything' || what === 'table'
    }
    // A step's `when` may be there just because a file is not.
    return (mayBeSkipped && what === 'file') || earlier.some(mayMake) || mayChange(name)
  }
  return { mayAppear, mayChange, isDeclared: (name) => earlier.some(({ makes }) => makes.includes(name)) }
}
