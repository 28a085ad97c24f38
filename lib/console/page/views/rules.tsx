import { useEffect, useState } from 'react'
import type { Options } from '../../protocol.js'
import { call, messageOf, useCall } from '../api.js'
import { FaultNote, FaultNotes } from '../fault-note.js'
import { useJob } from '../job.js'
import { NoRows } from './no-rows.js'
import { GroupTable, listOf, newGroup } from './rule-table.js'
import { TrialResult } from './trial-result.js'

const TYPING_MILLISECONDS = 250
const names = { out: 'passed', reject: 'rejected', details: 'details', error: 'errors' }

/** A changed rule set, with the version of the file that it was made from. */
interface Draft {
  set: Options
  version: string
}

function useDrafts() {
  const [drafts, setDrafts] = useState(new Map<string, Draft>())
  useEffect(() => {
    const warn = (event: Event) => drafts.size > 0 && event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [drafts])
  const keep = (key: string, draft: Draft | undefined) =>
    setDrafts((old) => new Map([...old].filter(([other]) => other !== key).concat(draft ? [[key, draft]] : [])))
  return [drafts, keep] as const
}

export function Rules() {
  const { tab, view, step, stage: chosen, select, inputsOf, columnsAt, samples, flow, setNotice, refresh } = useJob()
  const [drafts, keep] = useDrafts()
  const [readings, setReadings] = useState(0)
  const stages = view.drawing.nodes.filter(({ verb }) => verb === 'rules').map(({ id }) => id)
  const stage = tab === 'Rules' ? (stages.find((id) => id === chosen) ?? stages[0]) : undefined
  const read = useCall('readRules', stage ? { step, stage } : undefined, [view.editing?.revision, readings])
  const file = read.reply?.stage === stage ? read.reply : undefined
  const key = `${step} ${file?.name}`
  const draft = drafts.get(key)
  const set = draft?.set ?? file?.set
  const inputs = stage ? inputsOf(stage) : []
  const sample = useCall('rows', inputs[0] && flow && { step, at: inputs[0] }, samples).reply
  const tried = useCall(
    'tryRules',
    stage && file && sample ? { step, stage, at: inputs[0], set } : undefined,
    samples,
    TYPING_MILLISECONDS,
  )

  const groups = listOf(set?.groups)
  const change = (next: Options[]) =>
    file && keep(key, { set: { ...set, groups: next }, version: draft?.version ?? file.version })
  function drop() {
    keep(key, undefined)
    setReadings(readings + 1)
  }
  async function save() {
    if (!stage || !draft) return
    try {
      await call('saveRules', { step, stage, ...draft })
      await refresh()
      drop()
    } catch (thrown) {
      setNotice(messageOf(thrown))
    }
  }

  if (tab !== 'Rules') return null
  if (!stage) return <div className="empty">Add a rules stage, and its rule set is edited here.</div>
  if (!file) return <div className="empty">{read.error}</div>
  const faults = tried.reply?.faults ?? []
  const shared = {
    columns: [...(sample?.columns.map(({ name }) => name) ?? []), ...columnsAt(inputs)],
    faults,
    failures: tried.reply?.ports.length ? new Map(tried.reply.ruleFailures) : undefined,
  }
  return (
    <div className="rules">
      <div className="rule-set">
        <header>
          {stages.length > 1 && (
            <select aria-label="Rules stage" value={stage} onChange={({ target }) => select(target.value)}>
              {stages.map((id) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          )}
          <code>{file.name}</code>
          {draft && <span className="tag reject">Not saved</span>}
          <span className="middle" />
          {draft && (
            <button type="button" className="link" onClick={drop}>
              Drop the changes
            </button>
          )}
          <button type="button" className="button" id="save-rules" disabled={!draft} onClick={save}>
            Save the rules
          </button>
        </header>
        <div className="scroller padded">
          {!set && <p>This rule set is a sheet. Edit it in a spreadsheet program, and try it here.</p>}
          <FaultNotes faults={faults.filter(({ path }) => path[0] !== 'groups' || path.length < 2)} />
          {groups.map((group, at) => (
            <GroupTable
              // biome-ignore lint/suspicious/noArrayIndexKey: its id is one of the things being edited.
              key={at}
              {...shared}
              item={group}
              path={['groups', at]}
              onChange={(next) => change(next ? groups.with(at, next) : groups.toSpliced(at, 1))}
            />
          ))}
          {set && (
            <button type="button" className="link" onClick={() => change([...groups, newGroup(groups)])}>
              Add a group
            </button>
          )}
        </div>
      </div>
      <section className="rule-trial" aria-label="On the sample rows">
        {tried.error && <FaultNote fault={{ message: tried.error }} />}
        {!sample?.sampled ? (
          <NoRows at={inputs[0]} />
        ) : tried.reply?.ports.length ? (
          <TrialResult trial={tried.reply} names={names} />
        ) : (
          <div className="empty">{faults.length > 0 && 'The rules are tried once they have no fault.'}</div>
        )}
      </section>
    </div>
  )
}
