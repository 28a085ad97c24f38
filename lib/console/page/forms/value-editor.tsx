import { useState } from 'react'
import type { Form, Options } from '../../protocol.js'
import { IconButton } from '../icon.js'
import {
  blankOf,
  choicesOf,
  isMapping,
  reshaped,
  scalarOf,
  shapeOf,
  shapeOfForm,
  valuesOf,
  withEntry,
} from './shapes.js'
import { TextInput } from './text-input.js'

export interface EditorProps<Value = unknown> {
  label: string
  form: Form
  value: Value
  isInvalid?: boolean
  /** Given where its texts are expressions. */
  columns?: string[]
  /** Gets nothing for a value that was cleared. */
  onChange(value: unknown): void
}

function Scalar({ label, form, value, isInvalid, columns, onChange }: EditorProps) {
  const choices = choicesOf(form).filter((each) => shapeOfForm(each) === 'scalar')
  const listed = valuesOf(choices)
  const standard = typeof form.default === 'object' ? '' : String(form.default ?? '')
  const text = String(value ?? '')
  if (!listed) {
    const commit = (typed: string) => onChange(typed === '' ? undefined : scalarOf(typed, choices))
    return <TextInput {...{ label, isInvalid, columns }} value={text} placeholder={standard} onCommit={commit} />
  }
  // A `${…}` is among the choices for as long as it is the value.
  const values = text === '' || listed.map(String).includes(text) ? listed : [...listed, value]
  return (
    <select
      aria-label={label}
      aria-invalid={isInvalid}
      className={text === '' ? 'unset' : undefined}
      value={text}
      onChange={({ target }) => onChange(values.find((each) => String(each) === target.value))}
    >
      <option value="">{standard ? `${standard} (default)` : 'Not set'}</option>
      {values.map((each) => (
        <option key={String(each)}>{String(each)}</option>
      ))}
    </select>
  )
}

function List({ label, form, value = [], columns, onChange }: EditorProps<unknown[] | undefined>) {
  const itemForm = form.items ?? {}
  return (
    <div className="entries">
      {value.map((item, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an item has nothing but its place.
        <div className={isMapping(item) ? 'entry boxed' : 'entry'} key={at}>
          <ValueEditor
            label={`${label} ${at + 1}`}
            form={itemForm}
            value={item}
            columns={columns}
            onChange={(next) => onChange(value.with(at, next ?? ''))}
          />
          <IconButton
            icon="close"
            label={`Remove ${label} ${at + 1}`}
            onClick={() => onChange(value.length > 1 ? value.toSpliced(at, 1) : undefined)}
          />
        </div>
      ))}
      <button
        type="button"
        className="link"
        aria-label={`Add to ${label}`}
        onClick={() => onChange([...value, blankOf(itemForm)])}
      >
        Add an item
      </button>
    </div>
  )
}

const fitsBeside = (value: unknown) => typeof value !== 'object' && String(value).length <= 12

/** A mapping whose names are the user's own, such as columns. */
function Named({ label, form, value = {}, columns, onChange }: EditorProps<Options | undefined>) {
  const itemForm = typeof form.additionalProperties === 'object' ? form.additionalProperties : {}
  const [attempts, setAttempts] = useState(0)
  const entries = Object.entries(value)
  const set = (next: Options) => onChange(Object.keys(next).length > 0 ? next : undefined)

  /** An empty name, or one that is taken, is put back as it was. */
  function name(old: string | undefined, name: string) {
    if (old === undefined || name === '' || Object.hasOwn(value, name)) setAttempts(attempts + 1)
    if (name === '' || Object.hasOwn(value, name)) return
    if (old === undefined) set(withEntry(value, name, blankOf(itemForm)))
    else set(Object.fromEntries(entries.map(([key, item]) => [key === old ? name : key, item])))
  }

  return (
    <div className="entries">
      {[...entries, undefined].map((entry, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: by place, so that an entry keeps the focus when it gets its name.
        <div className={entry && (columns || !fitsBeside(entry[1])) ? 'entry named' : 'entry'} key={at}>
          <TextInput
            label={entry ? `Name of ${label} ${at + 1}` : `New name in ${label}`}
            placeholder="Add a name…"
            value={entry?.[0] ?? ''}
            revision={attempts}
            onCommit={(text) => name(entry?.[0], text)}
          />
          {entry && (
            <>
              <ValueEditor
                label={`${label} ${entry[0]}`}
                form={itemForm}
                value={entry[1]}
                columns={columns}
                onChange={(next) => set(withEntry(value, entry[0], next ?? ''))}
              />
              <IconButton
                icon="close"
                label={`Remove ${label} ${entry[0]}`}
                onClick={() => set(withEntry(value, entry[0], undefined))}
              />
            </>
          )}
        </div>
      ))}
    </div>
  )
}

function Fixed({ label, form, value = {}, columns, onChange }: EditorProps<Options | undefined>) {
  const unknown = Object.keys(value).map((name) => [name, {}])
  const forms: Record<string, Form> = { ...form.properties, ...Object.fromEntries(unknown), ...form.properties }
  function set(name: string, item: unknown) {
    const next = withEntry(value, name, item)
    onChange(Object.keys(next).length > 0 ? next : undefined)
  }
  return (
    <div className="properties">
      {Object.entries(forms).map(([name, each]) => (
        <div key={name}>
          <span title={each.description}>{name}</span>
          <ValueEditor
            label={`${label} ${name}`}
            form={each}
            value={value[name]}
            columns={columns}
            onChange={(item) => set(name, item)}
          />
        </div>
      ))}
    </div>
  )
}

const shapeNames = { scalar: 'one value', list: 'a list', mapping: 'named values' }

/** Edits any value that a schema describes. */
export function ValueEditor(props: EditorProps) {
  const { form, value, label, onChange } = props
  const shape = shapeOf(value, form)
  const choices = choicesOf(form)
  const fitting = choices.find((each) => shapeOfForm(each) === shape) ?? {}
  const others = new Map(choices.filter((each) => shapeOfForm(each) !== shape).map((each) => [shapeOfForm(each), each]))
  const Mapping = fitting.properties ? Fixed : Named
  return (
    <div className="value">
      {shape === 'scalar' && <Scalar {...props} />}
      {shape === 'list' && <List {...props} form={fitting} value={value as unknown[]} />}
      {shape === 'mapping' && <Mapping {...props} form={fitting} value={value as Options} />}
      {others.size > 0 && (
        <div className="reshape">
          {Array.from(others, ([other, each]) => (
            <button
              type="button"
              key={other}
              className="link"
              aria-label={`Write ${label} as ${shapeNames[other]}`}
              onClick={() => onChange(reshaped(value, each))}
            >
              as {shapeNames[other]}
            </button>
          ))}
        </div>
      )}
    </div>
  )
}
