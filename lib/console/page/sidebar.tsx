import { useEffect, useRef, useState } from 'react'
import type { StepView } from '../protocol.js'
import { moveFocus } from './arrows.js'
import { short } from './format.js'
import { Icon, VerbIcon } from './icon.js'
import { useJob } from './job.js'

function Steps({ steps }: { steps: StepView[] }) {
  const { step: open, openStep, live } = useJob()
  return (
    <nav className="steps" aria-label="Steps" onKeyDown={(event) => moveFocus(event, 'button:enabled')}>
      <h2>Steps</h2>
      {steps.map(({ id, kind, label, needs }) => {
        const status = live.steps.find((each) => each.id === id)?.status
        return (
          <button
            type="button"
            key={id}
            className="list-item"
            aria-current={id === open}
            disabled={kind !== 'flow'}
            onClick={() => openStep(id)}
          >
            <span className={`dot ${status ?? ''}`} role="img" aria-label={status ?? 'not started'} title={status} />
            <span className="name">
              {label ?? id}
              {needs.length > 0 && <small>after {needs.join(', ')}</small>}
            </span>
            <span className="figure">{kind}</span>
          </button>
        )
      })}
    </nav>
  )
}

export function Sidebar({ onAdd }: { onAdd(): void }) {
  const { view, stage, select, counts, faults, flow } = useJob()
  const [wanted, setWanted] = useState('')
  const list = useRef<HTMLDivElement>(null)
  const { nodes } = view.drawing
  const found = nodes.filter((node) =>
    [node.id, node.label, node.verb, node.detail].join(' ').toLowerCase().includes(wanted.toLowerCase()),
  )
  // The list is one stop for the Tab key, however long it is.
  const stop = found.find(({ id }) => id === stage) ?? found[0]

  useEffect(() => {
    if (stage) list.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' })
  }, [stage])

  return (
    <div className="sidebar">
      {view.steps && <Steps steps={view.steps} />}
      <nav className="stages" aria-label="Stages" onKeyDown={(event) => moveFocus(event, 'input, .list-item')?.click()}>
        <h2>
          Stages <span className="figure">{nodes.length}</span>
        </h2>
        <input
          id="find"
          type="search"
          aria-label="Find a stage"
          placeholder="Find a stage"
          value={wanted}
          onChange={({ target }) => setWanted(target.value)}
          onKeyDown={({ key }) => key === 'Enter' && found[0] && select(found[0].id)}
        />
        <div className="list" ref={list}>
          {found.map(({ id, label, verb }) => {
            const live = counts.get(id)
            return (
              <button
                type="button"
                key={id}
                className="list-item"
                aria-current={id === stage}
                tabIndex={id === stop.id ? 0 : -1}
                onClick={() => select(id)}
              >
                <VerbIcon verb={verb} />
                <span className="name">{label ?? id}</span>
                {flow?.bottleneck === id && (
                  <span className="dot busiest" role="img" aria-label="bottleneck" title="Bottleneck" />
                )}
                {faults.some((fault) => fault.stage === id) ? (
                  <span className="flag" role="img" aria-label="has a fault">
                    <Icon name="alert" />
                  </span>
                ) : (
                  live && <span className="figure">{short(live.rowsIn)}</span>
                )}
              </button>
            )
          })}
        </div>
      </nav>
      {view.editing && (!view.steps || view.step) && (
        <button type="button" className="button" onClick={onAdd}>
          <Icon name="plus" /> Add a stage
        </button>
      )}
    </div>
  )
}
