import { useEffect, useState } from 'react'
import type { Form, Options, ShownFault } from '../../protocol.js'
import { messageOf } from '../api.js'
import { FaultNote, FaultNotes } from '../fault-note.js'
import { useJob } from '../job.js'
import { ValueEditor } from './value-editor.js'

/** A form with more options than this keeps those that are not set out of the way. */
const FEW_OPTIONS = 5

interface FieldProps {
  stage?: string
  name: string
  form: Form
  value: unknown
  faults: ShownFault[]
}

export function Field({ stage, name, form, value, faults }: FieldProps) {
  const { tryEdit, columnsAt, inputsOf } = useJob()
  // A second change may come before the server has answered the first, and must build on it.
  const [local, setLocal] = useState(value)
  const [refusal, setRefusal] = useState<string>()
  const json = JSON.stringify([value])
  useEffect(() => {
    setLocal(JSON.parse(json)[0] ?? undefined)
    setRefusal(undefined)
  }, [json])

  function change(next: unknown) {
    setLocal(next)
    setRefusal(undefined)
    tryEdit({ kind: 'set', stage, option: name, value: next }).catch((thrown) => setRefusal(messageOf(thrown)))
  }

  return (
    <div className="field">
      <span className="field-name">{name}</span>
      <ValueEditor
        label={name}
        form={form}
        value={local}
        isInvalid={faults.length > 0 || refusal !== undefined}
        columns={form.expression && stage ? columnsAt(inputsOf(stage)) : undefined}
        onChange={change}
      />
      {refusal ? <FaultNote fault={{ message: refusal }} /> : <FaultNotes faults={faults} />}
      {form.description && <small>{form.description}</small>}
    </div>
  )
}

interface Props {
  stage?: string
  /** The option that comes first, and that gets the faults which name none. */
  main?: string
  form: Form
  options: Options
  faults: ShownFault[]
}

export function OptionForm({ stage, main, form, options, faults }: Props) {
  const [showsAll, setShowsAll] = useState(false)
  const forms = new Map(Object.entries(form.properties ?? {}))
  const names = [...new Set([...(main ? [main] : []), ...forms.keys(), ...Object.keys(options)])]
  const placeOf = ({ path }: ShownFault) => (names.includes(String(path[0])) ? path[0] : main)
  const isNeeded = (name: string) =>
    name === main ||
    Object.hasOwn(options, name) ||
    form.required?.includes(name) ||
    faults.some((fault) => placeOf(fault) === name)
  const shown = showsAll || names.length <= FEW_OPTIONS ? names : names.filter(isNeeded)
  return (
    <>
      {shown.map((name) => (
        <Field
          key={name}
          stage={stage}
          name={name}
          form={forms.get(name) ?? {}}
          value={options[name]}
          faults={faults.filter((fault) => placeOf(fault) === name)}
        />
      ))}
      {shown.length < names.length && (
        <button type="button" className="link" onClick={() => setShowsAll(true)}>
          Show {names.length - shown.length} more options
        </button>
      )}
    </>
  )
}
