import { useEffect, useRef, useState } from 'react'
import { moveFocus } from './arrows.js'
import { VerbIcon } from './icon.js'
import { useJob } from './job.js'
import { PortSelect } from './port-select.js'

export function AddStage({ onClose }: { onClose(): void }) {
  const { view, at, edit } = useJob()
  const dialog = useRef<HTMLDialogElement>(null)
  const [wanted, setWanted] = useState('')
  const [input, setInput] = useState(at)
  useEffect(() => dialog.current?.showModal(), [])

  const word = wanted.trim().toLowerCase()
  const verbs = (view.editing?.verbs ?? []).filter(({ verb }) => input || verb === 'from')
  const byName = verbs.filter(({ verb }) => verb.toLowerCase().startsWith(word))
  const found = [...new Set([...byName, ...verbs.filter(({ summary }) => summary.toLowerCase().includes(word))])]

  function add(verb: string) {
    edit({ kind: 'add', verb, input })
    dialog.current?.close()
  }

  return (
    <dialog
      ref={dialog}
      className="add-stage"
      aria-label="Add a stage"
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && dialog.current.close()}
      onKeyDown={(event) => event.target instanceof HTMLSelectElement || moveFocus(event, 'input, .list-item')}
    >
      <input
        aria-label="Verb"
        placeholder="Add a stage…"
        value={wanted}
        onChange={({ target }) => setWanted(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !found[0]) return
          event.preventDefault()
          add(found[0].verb)
        }}
      />
      <div className="list">
        {found.map(({ verb, summary }) => (
          <button type="button" key={verb} className="list-item" tabIndex={-1} onClick={() => add(verb)}>
            <VerbIcon verb={verb} />
            <b>{verb}</b> <span className="name">{summary}</span>
          </button>
        ))}
      </div>
      <footer>
        {input ? 'It reads' : 'A flow starts with a source.'}
        {input && <PortSelect label="It reads" value={input} onChange={setInput} />}
      </footer>
    </dialog>
  )
}
