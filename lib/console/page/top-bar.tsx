import type { Editing, LiveFlow } from '../protocol.js'
import { duration, plural, short } from './format.js'
import { Icon, IconButton } from './icon.js'
import { useJob } from './job.js'

const root = document.documentElement
const storedTheme = localStorage.getItem('theme')
if (storedTheme) root.dataset.theme = storedTheme

function switchTheme(): void {
  const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  root.dataset.theme = isDark ? 'light' : 'dark'
  localStorage.setItem('theme', root.dataset.theme)
}

function RunStatus({ flow }: { flow: LiveFlow }) {
  const { isRunning, isOutdated, setTab, view } = useJob()
  const { kind, status, rows, rate, seconds, progress } = flow
  return (
    <button type="button" className="run-status" onClick={() => setTab('Activity')}>
      <span className={`dot ${status}`} />
      <b role="status">
        {status === 'running' && kind === 'run'
          ? 'Running'
          : `${kind === 'preview' ? 'Preview' : view.steps ? 'Step' : 'Run'} ${status}`}
      </b>
      <span>{plural(rows, 'row')}</span>
      {isRunning && <span>{short(rate)} a second</span>}
      <span>{duration(seconds)}</span>
      {isOutdated && <span className="note">edited since</span>}
      {progress !== undefined && <progress value={progress} aria-label="Read so far" />}
    </button>
  )
}

function Commands({ editing }: { editing: Editing }) {
  const { command, start, stop, live, view, isSaved, save, reload } = useJob()
  const isEmpty = view.drawing.nodes.length === 0
  const askToReload = () => (isSaved || confirm('Drop the changes that are not saved?')) && reload()
  return (
    <>
      <IconButton icon="undo" label="Undo" disabled={!editing.canUndo} onClick={() => command('undo')} />
      <IconButton icon="redo" label="Redo" disabled={!editing.canRedo} onClick={() => command('redo')} />
      <IconButton icon="reload" label="Reload the file" onClick={askToReload} />
      <span className="divider" />
      <button type="button" className="button" title="Ctrl+S" onClick={save}>
        Save
      </button>
      <button
        type="button"
        className="button"
        title="Runs the first rows, and writes nothing (Ctrl+Enter)"
        disabled={live.isBusy || isEmpty}
        onClick={() => start('preview')}
      >
        <Icon name="eye" /> Preview
      </button>
      <button
        type="button"
        className="button primary"
        disabled={isEmpty && !view.steps}
        onClick={live.isBusy ? stop : () => start('run')}
      >
        <Icon name={live.isBusy ? 'stop' : 'play'} /> {live.isBusy ? 'Stop' : view.steps ? 'Run job' : 'Run'}
      </button>
    </>
  )
}

export function TopBar() {
  const { view, flow, live, isSaved, setTab } = useJob()
  const { editing } = view
  return (
    <header className="top-bar">
      <span className="logo">
        <Icon name="logo" />
      </span>
      <h1>{view.name}</h1>
      {editing && editing.file !== view.name && <span className="file">{editing.file}</span>}
      {editing && <span className={isSaved ? 'tag' : 'tag reject'}>{isSaved ? 'Saved' : 'Not saved'}</span>}
      {!editing && <span className="tag">Read-only</span>}
      {live.hasEnded && <span className="tag error">The console has ended</span>}
      <span className="middle">
        {flow && <RunStatus flow={flow} />}
        {view.steps && live.failure && (
          <button type="button" className="run-status" onClick={() => setTab('Activity')}>
            <span className="dot failed" /> <b>Job failed</b>
          </button>
        )}
      </span>
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      {editing && <Commands editing={editing} />}
    </header>
  )
}
