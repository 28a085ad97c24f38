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

function actionFor(event: KeyboardEvent, job: Job, add: () => void): (() => void) | undefined {
  const key = event.key.toLowerCase()
  const isTyping = (event.target as Element).closest('input, textarea, select, dialog') !== null
  const withControl = event.ctrlKey || event.metaKey
  if (key === '/' && !isTyping && !withControl) return () => document.getElementById('find')?.focus()
  if (!job.view.editing || event.altKey) return undefined
  if (!withControl) return key === 'a' && !isTyping ? add : undefined
  if (key === 'z' && !isTyping) return () => job.command(event.shiftKey ? 'redo' : 'undo')
  if (key !== 's' && key !== 'enter') return undefined
  return () => {
    commitField()
    if (key === 'enter') return job.start('preview')
    document.getElementById('save-rules')?.click()
    void job.command('save')
  }
}

export function App() {
  const { job, notice } = useJobState()
  const [isAdding, setAdding] = useState(false)
  const add = () => setAdding(true)

  useEffect(() => {
    if (!job) return
    document.title = `${job.view.name} · Millrace`
    function onKeyDown(event: KeyboardEvent) {
      const action = event.defaultPrevented ? undefined : actionFor(event, job as Job, add)
      if (action) event.preventDefault()
      action?.()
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
