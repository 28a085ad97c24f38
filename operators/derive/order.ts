import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import { namesOf } from '../../lib/component/schema.js'
import { foldName } from '../../lib/data/names.js'
import { namesIn } from '../../lib/expression/names.js'

/** JavaScript lists such keys of an object first, wherever they were written. */
const isListedFirst = (name: string) => /^(0|[1-9]\d{0,9})$/.test(name)

/** Refuses expressions whose results depend on an order that has been lost. */
export function requireKnownOrder(expressions: [name: string, text: string][], { schema }: Input): void {
  if (!expressions.some(([name]) => isListedFirst(name))) return
  const existing = new Set(namesOf(schema).map(foldName))
  for (const [reader, text] of expressions) {
    const read = new Set(namesIn(text).map(foldName))
    for (const [name] of expressions) {
      const isReplaced = name !== reader && (schema.openAt || existing.has(foldName(name)))
      if (!isReplaced || !read.has(foldName(name)) || !(isListedFirst(name) || isListedFirst(reader))) continue
      const hint = 'Names that are whole numbers lose their place in a list of options. Use two derive stages.'
      throw new Fault(`it is not known whether ${reader} is to use the old ${name} or the new one`, {
        hint,
        path: ['derive', reader],
      })
    }
  }
}
