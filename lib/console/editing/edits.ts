import { isDeepStrictEqual } from 'node:util'
import { Fault } from '../../component/errors.js'
import { stagesAbove } from '../../plan/graph.js'
import { type Link, outline } from '../../plan/outline.js'
import type { FlowSpec, StageSpec } from '../../plan/spec.js'
import type { Edit, Options } from '../protocol.js'

/** A stage whose inputs are spelt out, so that it can be moved about in the list. */
interface Item {
  id: string
  verb: string
  written: StageSpec
  inputs: Link[]
}

export const inputText = ({ stage, port }: Link): string => (port === 'out' ? stage : `${stage}.${port}`)

const isSame = (a: Link, b: Link) => a.stage === b.stage && a.port === b.port

/** Sets an option where it stands, and a new `id` or `input` at the top. With no value, it removes the option. */
export function withOption(options: Options, name: string, value: unknown): Options {
  if (value === undefined) return Object.fromEntries(Object.entries(options).filter(([key]) => key !== name))
  if (Object.hasOwn(options, name) || (name !== 'id' && name !== 'input')) return { ...options, [name]: value }
  return { ...('id' in options && { id: options.id }), [name]: value, ...options }
}

/** Sets one of a job's own options. A new one goes above the stages, where it is seen. */
export function withSetting(job: Options, name: string, value: unknown): Options {
  if (name in job || value === undefined) return withOption(job, name, value)
  const { flow, steps, ...settings } = job
  return { ...settings, [name]: value, ...(steps ? { steps } : { flow }) }
}

/** The stages of a flow, and the changes that keep every link as it was unless it is the one to change. */
export class Stages {
  private items: Item[]

  constructor(
    flow: StageSpec[],
    private readonly verbs: string[],
  ) {
    this.items = outline({ flow }, verbs).map(({ id, verb, inputs }, at) => ({ id, verb, inputs, written: flow[at] }))
  }

  /** Gives the new list, and the id that the edited stage now has. `blank` is the main argument of a new stage. */
  apply(edit: Edit, blank: unknown): { flow: FlowSpec['flow']; stage?: string } {
    const edited = this.change(edit, blank)
    const flow = this.written()
    return { flow, stage: edited?.id }
  }

  private change(edit: Edit, blank: unknown): Item | undefined {
    if (edit.kind === 'add') return this.add(edit.verb, edit.main ?? blank, edit.input)
    if (edit.kind === 'tidy') for (const item of this.items) this.set(item, 'position', undefined)
    if (!('stage' in edit)) return undefined
    const item = this.find(edit.stage)
    if (edit.kind === 'remove') return void this.remove(item)
    if (edit.kind === 'set') this.set(item, edit.option, edit.value)
    else if (edit.kind === 'move') this.set(item, 'position', { x: Math.round(edit.x), y: Math.round(edit.y) })
    else if (edit.kind === 'link') this.link(item, edit.input)
    else this.unlink(item, edit.input)
    return item
  }

  private find(id: string | undefined): Item {
    const item = this.items.find((each) => each.id === id)
    if (item) return item
    throw new Fault(`no stage has the id "${id}"`)
  }

  /** A stage goes into the link from its port, ahead of what read that port. A sink goes beside it. */
  private add(verb: string, blank: unknown, input: Link | undefined): Item {
    if (verb !== 'from' && !input) throw new Fault(`${verb} has nothing to read`, { hint: 'Add a source first.' })
    const base = { from: 'source', to: 'sink' }[verb] ?? verb
    let id = base
    for (let copy = 2; this.items.some((item) => item.id === id); copy++) id = `${base}-${copy}`
    const item = { id, verb, written: { id, [verb]: blank }, inputs: verb === 'from' || !input ? [] : [input] }
    const [link] = item.inputs
    const readers =
      link && verb !== 'to' ? this.items.filter(({ inputs }) => inputs.some((each) => isSame(each, link))) : []
    for (const reader of readers) {
      reader.inputs = reader.inputs.map((each) => (isSame(each, link) ? { stage: id, port: 'out' } : each))
    }
    this.items.splice(readers.length > 0 ? this.items.indexOf(readers[0]) : this.items.length, 0, item)
    return item
  }

  /** What read the stage reads what the stage read. */
  private remove(item: Item): void {
    this.items = this.items.filter((each) => each !== item)
    for (const reader of this.items.filter(({ inputs }) => inputs.some(({ stage }) => stage === item.id))) {
      const stranded = reader.inputs.find(({ stage, port }) => stage === item.id && port !== 'out')
      if (stranded && reader.inputs.length === 1) {
        const hint = `Remove "${reader.id}" first, or give it another input.`
        throw new Fault(`"${reader.id}" reads ${inputText(stranded)}`, { hint })
      }
      const healed = reader.inputs.flatMap((link) =>
        link.stage !== item.id ? [link] : link.port === 'out' ? item.inputs : [],
      )
      this.setInputs(
        reader,
        healed.filter((link, at) => healed.findIndex((other) => isSame(link, other)) === at),
      )
    }
  }

  private set(item: Item, option: string, value: unknown): void {
    if (option === 'input') throw new Fault('inputs are changed by linking')
    item.written = withOption(item.written, option, option === item.verb ? (value ?? '') : value)
  }

  private link(item: Item, input: Link): void {
    if (item.verb === 'from') throw new Fault('a source takes no input')
    const { id } = this.find(input.stage)
    if (id === item.id || stagesAbove(id, this.items).includes(item.id)) {
      throw new Fault(`"${item.id}" would read its own rows`)
    }
    if (!item.inputs.some((link) => isSame(link, input))) item.inputs = [...item.inputs, input]
  }

  private unlink(item: Item, input: Link): void {
    const others = item.inputs.filter((link) => !isSame(link, input))
    this.setInputs(item, others)
  }

  /** In a file, a stage with no input reads the one above it, which nobody has asked for here. */
  private setInputs(item: Item, inputs: Link[]): void {
    const hint = 'Link it to another stage first, or remove it.'
    if (inputs.length === 0) throw new Fault(`"${item.id}" would have nothing to read`, { hint })
    item.inputs = inputs
  }

  /** Writes `input` only where the list would otherwise say something else. */
  private written(): StageSpec[] {
    const { items } = this
    const outlined = (of: (item: Item) => StageSpec) => outline({ flow: items.map(of) }, this.verbs)
    const linked = ({ written, verb }: Item) => (verb === 'from' ? written : { ...written, input: 'any' })
    const ids = new Map(outlined(linked).map(({ id }, at) => [items[at].id, id]))
    for (const item of items) {
      item.id = ids.get(item.id) as string
      item.inputs = item.inputs.map(({ stage, port }) => ({ stage: ids.get(stage) ?? stage, port }))
    }
    const spell = (item: Item) => {
      const texts = item.inputs.map(inputText)
      item.written = withOption(item.written, 'input', texts.length === 1 ? texts[0] : texts)
      // A default id comes from the stage's own words, so the next change to them by hand would break the link.
      for (const named of items.filter(({ id }) => item.inputs.some(({ stage }) => stage === id))) {
        named.written = withOption(named.written, 'id', named.written.id ?? named.id)
      }
    }
    if (items[0] && items[0].verb !== 'from') spell(items[0])
    for (const _ of items) {
      const read = outlined(({ written }) => written)
      const misread = items.find(({ inputs }, at) => !isDeepStrictEqual(inputs, read[at].inputs))
      if (!misread) break
      spell(misread)
    }
    return items.map(({ written }) => written)
  }
}
