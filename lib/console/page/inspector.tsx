import { useEffect, useRef } from 'react'
import type { DrawnNode } from '../../plan/drawing.js'
import type { Editing } from '../protocol.js'
import { portText, toneOf } from './format.js'
import { Field, OptionForm } from './forms/option-form.js'
import { IconButton, VerbIcon } from './icon.js'
import { useJob } from './job.js'
import { PortSelect } from './port-select.js'

const idForm = { type: 'string', description: 'Names the stage in inputs, reports and metrics.' }
const labelForm = { type: 'string' }

function Inputs({ stage }: { stage: string }) {
  const { inputsOf, edit, showRows } = useJob()
  return (
    <div className="field">
      <span className="field-name">input</span>
      {inputsOf(stage).map((input) => (
        <div className="entry" key={portText(input)}>
          <button type="button" className={`input-port ${toneOf(input.port)}`} onClick={() => showRows(input)}>
            {portText(input)}
          </button>
          <IconButton
            icon="close"
            label={`Unlink ${portText(input)}`}
            onClick={() => edit({ kind: 'unlink', stage, input })}
          />
        </div>
      ))}
      <PortSelect
        label="Link another input"
        except={stage}
        onChange={(input) => edit({ kind: 'link', stage, input })}
      />
    </div>
  )
}

function StageForm({ node, editing, stage }: { node: DrawnNode; editing: Editing; stage: Editing['stages'][number] }) {
  const { faults, edit, setTab, isNewStage } = useJob()
  const { id, verb } = node
  const { id: givenId, label, input: _input, position: _position, ...options } = stage.options
  const form = editing.forms[stage.form]
  const body = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (isNewStage) body.current?.querySelector<HTMLElement>('textarea, select, button')?.focus()
  }, [isNewStage])

  return (
    <>
      <header>
        <VerbIcon verb={verb} />
        <h2>{node.label ?? id}</h2>
        <button type="button" className="link danger" onClick={() => edit({ kind: 'remove', stage: id })}>
          Remove
        </button>
      </header>
      <div className="body" ref={body}>
        <p>{form.description}</p>
        <OptionForm
          stage={id}
          main={verb}
          form={form}
          options={options}
          faults={faults.filter((fault) => fault.stage === id)}
        />
        {verb === 'rules' && (
          <button type="button" className="button" onClick={() => setTab('Rules')}>
            Edit the rules
          </button>
        )}
        <hr />
        {verb !== 'from' && <Inputs stage={id} />}
        <Field stage={id} name="id" form={{ ...idForm, default: id }} value={givenId} faults={[]} />
        <Field stage={id} name="label" form={labelForm} value={label} faults={[]} />
      </div>
    </>
  )
}

/** The form of the chosen stage, or with none, that of the job. */
export function Inspector({ editing }: { editing: Editing }) {
  const { view, stage: id, selectionSerial, faults } = useJob()
  const node = view.drawing.nodes.find((each) => each.id === id)
  const stage = editing.stages.find((each) => each.id === id)
  const { options, form } = editing.settings
  const ofJob = faults.filter(({ stage }) => !editing.stages.some(({ id }) => id === stage))
  return (
    <aside className="inspector" aria-label="Options">
      {node && stage ? (
        <StageForm key={selectionSerial} node={node} editing={editing} stage={stage} />
      ) : (
        <>
          <header>
            <h2>Job settings</h2>
          </header>
          <div className="body">
            <OptionForm
              form={editing.forms[form]}
              options={options}
              faults={ofJob.map((fault) => (fault.stage === 'errors' ? { ...fault, path: ['errors'] } : fault))}
            />
          </div>
        </>
      )}
    </aside>
  )
}
