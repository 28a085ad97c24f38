import { Fault, messageOf } from '../../component/errors.js'
import { parseJson } from '../../data/json.js'
import { isRow, type Row } from '../../data/objects.js'
import { ExpressionError, evaluateAsText } from '../../expression/index.js'
import { FlowError } from '../../plan/flow-error.js'
import type { Flags } from '../flags.js'
import { print } from '../print.js'

function rowOf(json: string): Row {
  const refusal = (why: string) =>
    new FlowError([new Fault(`--row: ${why}`, { hint: `Write it like '{"total":250}'.` })])
  let row: unknown
  try {
    row = parseJson(json)
  } catch (error) {
    throw refusal(messageOf(error))
  }
  if (!isRow(row)) throw refusal('expected an object')
  return row
}

export async function evalCommand(text: string, { row, param: params }: Flags & { row: string }): Promise<void> {
  try {
    await print(evaluateAsText(text, rowOf(row), { params }))
  } catch (thrown) {
    if (!(thrown instanceof ExpressionError)) throw thrown
    throw new FlowError([new Fault(thrown.message, { hint: thrown.hint, expression: { text, place: thrown.place } })])
  }
}
