// biome-ignore-all lint/suspicious/noArrayIndexKey: an id is one of the things being edited, so only the place is steady.
import { Fragment } from 'react'
import type { Form, Options, ShownFault } from '../../protocol.js'
import { FaultNotes } from '../fault-note.js'
import { count } from '../format.js'
import { isMapping, withEntry } from '../forms/shapes.js'
import { TextInput } from '../forms/text-input.js'
import { ValueEditor } from '../forms/value-editor.js'
import { IconButton } from '../icon.js'

type Path = (string | number)[]

interface Props {
  /** A group, a subgroup or a rule. */
  item: Options
  path: Path
  columns: string[]
  faults: ShownFault[]
  /** How many sample rows fail each rule, by `group.rule`. Nothing until the set has been tried. */
  failures?: Map<string, number>
  /** Gets nothing for an item that is removed. */
  onChange(item: Options | undefined): void
}

const actions: Form = { type: 'object', additionalProperties: { type: 'string' } }
const groupOptions: Record<string, Form> = {
  description: { type: 'string' },
  validFrom: { type: 'string', default: 'YYYY-MM-DD' },
  validUntil: { type: 'string', default: 'YYYY-MM-DD' },
  dependsOn: { type: 'object', additionalProperties: { enum: ['passed', 'failed'] } },
  onPass: { ...actions, expression: true },
  onFail: { ...actions, expression: true },
}

const needsOf = (item: Options) => ('any' in item ? 'any' : 'all' in item ? 'all' : undefined)

export const listOf = (value: unknown): Options[] =>
  Array.isArray(value) ? value.map((each) => (isMapping(each) ? each : {})) : []

const isUnder = ({ path }: ShownFault, above: Path) => above.every((key, at) => path[at] === key)

/** The faults of an item, less those of the items in it. */
const ownFaults = ({ faults, path, item }: Props) =>
  faults.filter(
    (fault) =>
      isUnder(fault, path) && !(fault.path[path.length] === needsOf(item) && fault.path.length > path.length + 1),
  )

function freeId(base: string, taken: unknown): string {
  let number = 1
  while (JSON.stringify(taken).includes(`"${base}-${number}"`)) number++
  return `${base}-${number}`
}

const newRule = (group: unknown): Options => ({ id: freeId('rule', group), check: '' })

export const newGroup = (groups: Options[]): Options => ({ id: freeId('group', groups), all: [newRule([])] })

function Needs({ item, onChange, label }: Props & { label: string }) {
  const rename = (to: string) =>
    onChange(Object.fromEntries(Object.entries(item).map(([key, value]) => [key === needsOf(item) ? to : key, value])))
  return (
    <select aria-label={label} value={needsOf(item)} onChange={({ target }) => rename(target.value)}>
      <option value="all">All must pass</option>
      <option value="any">One must pass</option>
    </select>
  )
}

function AddButtons({ item, onChange, group }: Props & { group: Options }) {
  const needs = needsOf(item) ?? 'all'
  const add = (added: Options) => onChange({ ...item, [needs]: [...listOf(item[needs]), added] })
  return (
    <>
      <button type="button" className="link" onClick={() => add(newRule(group))}>
        Add a rule
      </button>
      <button
        type="button"
        className="link"
        onClick={() => add({ [needs === 'all' ? 'any' : 'all']: [newRule(group)] })}
      >
        Add a subgroup
      </button>
    </>
  )
}

function RuleRow(props: Props & { group: Options; indent: object }) {
  const { item, path, columns, failures, group, indent, onChange } = props
  const faults = ownFaults(props)
  const name = String(item.id ?? item.check)
  const cell = (key: string, label: string) => (
    <TextInput
      label={label}
      value={String(item[key] ?? '')}
      columns={key === 'check' ? columns : undefined}
      isInvalid={faults.some((fault) => (fault.path[path.length] ?? 'check') === key)}
      onInput={(text) => onChange(withEntry(item, key, text || (key === 'check' ? '' : undefined)))}
    />
  )
  const failed = failures && (failures.get(`${group.id}.${name}`) ?? 0)
  return (
    <tr>
      <td style={indent}>{cell('id', 'Rule')}</td>
      <td>
        {cell('check', `Check of ${name}`)}
        <FaultNotes faults={faults} />
      </td>
      <td>{cell('message', `Message of ${name}`)}</td>
      <td className={failed ? 'number reject' : 'number'}>{failed !== undefined && count(failed)}</td>
      <td>
        <IconButton icon="close" label={`Remove the rule ${name}`} onClick={() => onChange(undefined)} />
      </td>
    </tr>
  )
}

function Items(props: Props & { group: Options }) {
  const { item: holder, path, onChange } = props
  const needs = needsOf(holder) ?? 'all'
  const items = listOf(holder[needs])
  const indent = { paddingLeft: 4 + 9 * (path.length - 2) }
  return items.map((item, at) => {
    const change = (next: Options | undefined) =>
      onChange({ ...holder, [needs]: next ? items.with(at, next) : items.toSpliced(at, 1) })
    const own = { ...props, item, path: [...path, needs, at], onChange: change }
    if (!needsOf(item)) return <RuleRow key={at} {...own} indent={indent} />
    return (
      <Fragment key={at}>
        <tr className="subgroup">
          <td colSpan={4} style={indent}>
            <Needs {...own} label="What the subgroup needs" />
            <AddButtons {...own} />
            <FaultNotes faults={ownFaults(own)} />
          </td>
          <td>
            <IconButton icon="close" label="Remove the subgroup" onClick={() => change(undefined)} />
          </td>
        </tr>
        <Items {...own} />
      </Fragment>
    )
  })
}

export function GroupTable(props: Props) {
  const { item: group, columns, onChange } = props
  const set = Object.keys(groupOptions).filter((name) => name in group)
  return (
    <section className="rule-group" aria-label={`Group ${group.id}`}>
      <header>
        <TextInput label="Group" value={String(group.id ?? '')} onInput={(id) => onChange({ ...group, id })} />
        <Needs {...props} label="What the group needs" />
        <AddButtons {...props} group={group} />
        <IconButton icon="close" label={`Remove the group ${group.id}`} onClick={() => onChange(undefined)} />
      </header>
      <FaultNotes faults={ownFaults(props)} />
      <table>
        <thead>
          <tr>
            <th>Rule</th>
            <th>Check</th>
            <th>Message</th>
            <th className="number">Failing</th>
            <td />
          </tr>
        </thead>
        <tbody>
          <Items {...props} group={group} />
        </tbody>
      </table>
      <details>
        <summary>Dates, dependencies and actions{set.length > 0 && `: ${set.join(', ')}`}</summary>
        <div className="group-options">
          {Object.entries(groupOptions).map(([name, form]) => (
            <div className="field" key={name}>
              <span className="field-name">{name}</span>
              <ValueEditor
                label={name}
                form={form}
                value={group[name] || undefined}
                columns={form.expression ? columns : undefined}
                onChange={(value) => onChange(withEntry(group, name, value))}
              />
            </div>
          ))}
        </div>
      </details>
    </section>
  )
}
