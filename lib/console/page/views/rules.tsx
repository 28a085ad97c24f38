import type { Options } from '../../protocol.js'
import { useCall } from '../api.js'
import { FaultNote, FaultNotes } from '../fault-note.js'
import { useJob } from '../job.js'
import { NoRows } from './no-rows.js'
import { GroupTable, listOf, newGroup } from './rule-table.js'
import { TrialResult } from './trial-result.js'

const TYPING_MILLISECONDS = 250
const names = { out: 'passed', reject: 'rejected', details: 'details', error: 'errors' }

export function Rules() {
  const { view, step, stage: chosen, select, inputsOf, columnsAt, samples, flow, ruleDrafts, saveRules } = useJob()
  const stages = view.drawing.nodes.filter(({ verb }) => verb === 'rules').map(({ id }) => id)
  const stage = stages.find((id) => id === chosen) ?? stages.at(0)
  const read = useCall('readRules', stage ? { step, stage } : undefined, [
    view.editing?.revision,
    ruleDrafts.all.size === 0,
  ])
  const file = read.reply?.stage === stage ? read.reply : undefined
  const key = `${step} ${file?.name}`
  const draft = ruleDrafts.all.get(key)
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
    file &&
    ruleDrafts.keep(key, { step, stage: file.stage, set: { ...set, groups: next }, version: (draft ?? file).version })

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
            <button type="button" className="link" onClick={() => ruleDrafts.drop(draft)}>
              Drop the changes
            </button>
          )}
          <button
            type="button"
            className="button"
            disabled={!draft}
            onClick={() => draft && saveRules({ ...draft, stage })}
          >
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
