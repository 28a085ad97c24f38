import type { Fault } from '../../component/errors.js'
import type { Drawing } from '../../plan/drawing.js'
import type { ShownFault } from '../protocol.js'
import type { Secrets } from '../secrets.js'

/** Faults as the page shows them: each once, at its stage, and with no line of the job file. */
export function shownFaults(
  faults: readonly Fault[],
  secrets: Secrets,
  drawing?: Drawing,
  step?: string,
): ShownFault[] {
  const shown = faults.map(({ message, details }): ShownFault => {
    const { stage, expression, hint, excerpt } = details
    if (details.step !== undefined && details.step !== step) {
      return {
        message: secrets.inMessage(`step "${details.step}": ${message}`),
        hint: hint && secrets.inMessage(hint),
        path: [],
      }
    }
    const path = (details.path ?? []).map((key) => (typeof key === 'number' ? key : String(key)))
    const atIndex = !stage && path[0] === 'flow' ? drawing?.nodes[path[1] as number]?.id : undefined
    // Only a fault in another file, such as a rule set, has no field to stand beside.
    const where = excerpt?.where && !details.path && stage ? `${excerpt.where}: ` : ''
    return {
      message: secrets.inMessage(where + message),
      hint: hint && secrets.inMessage(hint),
      stage: stage ?? atIndex,
      path: atIndex ? path.slice(2) : path,
      expression: expression && { text: secrets.inData(expression.text), ...expression.place },
    }
  })
  return [...new Map(shown.map((fault) => [JSON.stringify([fault.stage, fault.message, fault.path]), fault])).values()]
}
