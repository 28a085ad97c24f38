import { ReactFlowProvider } from '@xyflow/react'
import { useEffect, useState } from 'react'
import { AddStage } from './add-stage.js'
import { Dock } from './dock.js'
import { Graph } from './graph/graph.js'
import { Icon, IconButton } from './icon.js'
import { Inspector } from './inspector.js'
import { type Job, JobContext, useJobState } from './job.js'
import { Sidebar } from './sidebar.js'
import { TopBar } from './top-bar.js'

/** A field hands in its text when it loses the focus. */
function commitField(): void {
  const field = document.activeElement as HTMLElement | null
  field?.blur()
  field?.focus()
}

const focusOn = (selector: string) => () => document.querySelector<HTMLElement>(selector)?.focus()

/** What each key does. In a field, only those act that are no part of typing. */
function shortcutsOf(job: Job, add: () => void, isTyping: boolean): Record<string, (() => void) | false> {
  const afterField = (action: () => void) => () => {
    commitField()
    action()
  }
  const watching = { '/': !isTyping && focusOn('#find'), escape: isTyping && focusOn('.stages [tabindex="0"]') }
  if (!job.view.editing) return watching
  return {
    ...watching,
    a: !isTyping && add,
    e: !isTyping && focusOn('.inspector .body :is(textarea, select)'),
    'ctrl+z': !isTyping && (() => job.command('undo')),
    'ctrl+shift+z': !isTyping && (() => job.command('redo')),
    'ctrl+s': afterField(job.save),
    'ctrl+enter': afterField(() => job.start('preview')),
  }
}

function actionFor(event: KeyboardEvent, job: Job, add: () => void) {
  const target = event.target as Element
  if (event.defaultPrevented || event.altKey || target.closest('dialog')) return undefined
  const held = event.ctrlKey || event.metaKey ? (event.shiftKey ? 'ctrl+shift+' : 'ctrl+') : ''
  return shortcutsOf(job, add, target.matches('input, textarea, select'))[held + event.key.toLowerCase()]
}

export function App() {
  const { job, notice } = useJobState()
  const [isAdding, setAdding] = useState(false)
  const add = () => setAdding(true)

  useEffect(() => {
    if (!job) return
    document.title = `${job.view.name} · Millrace`
    function onKeyDown(event: KeyboardEvent) {
      const action = actionFor(event, job as Job, add)
      if (!action) return
      event.preventDefault()
      action()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  })

  if (!job) return <pre className="opening">{notice ?? 'Opening…'}</pre>
  return (
    <JobContext.Provider value={job}>
      <div className={job.view.editing ? 'frame' : 'frame watching'}>
        <TopBar />
        <Sidebar onAdd={add} />
        <main>
          <ReactFlowProvider key={job.step}>
            <Graph onAdd={add} />
          </ReactFlowProvider>
          <Dock />
        </main>
        {job.view.editing && <Inspector editing={job.view.editing} />}
      </div>
      {isAdding && <AddStage onClose={() => setAdding(false)} />}
      {notice && (
        <div className="notice" role="alert">
          <Icon name="alert" />
          <p>{notice}</p>
          <IconButton icon="close" label="Dismiss" onClick={() => job.setNotice(undefined)} />
        </div>
      )}
    </JobContext.Provider>
  )
}
