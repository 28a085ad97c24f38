import { z } from 'zod'
import { portName } from '../viewer.js'

const stage = z.string()
const revision = z.int()
const ruleSet = z.record(z.string(), z.json())

const edit = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('add'), verb: z.string(), input: portName.optional(), main: z.string().optional() }),
  z.object({ kind: z.literal('remove'), stage }),
  z.object({ kind: z.literal(['link', 'unlink']), stage, input: portName }),
  z.object({ kind: z.literal('set'), stage: stage.optional(), option: z.string(), value: z.json().optional() }),
  z.object({ kind: z.literal('move'), stage, x: z.number(), y: z.number() }),
  z.object({ kind: z.literal('tidy') }),
])

/** The shape of each request that only an editing console takes. */
export const editingRequests = {
  edit: { revision, edit },
  undo: {},
  redo: {},
  save: { revision },
  reload: {},
  check: {},
  start: { kind: z.enum(['run', 'preview']) },
  stop: {},
  tryExpression: { at: portName, text: z.string(), as: z.enum(['condition', 'value']) },
  readRules: { stage },
  tryRules: { stage, at: portName, set: ruleSet.optional() },
  saveRules: { stage, version: z.string(), set: ruleSet },
}
