import { createContext, useContext, useEffect, useMemo, useRef, useState } from 'react'
import type { Edit, LiveFlow, PortName, ShownFault, View } from '../protocol.js'
import { call, messageOf, useCall, useLive } from './api.js'
import { type RuleDraft, useRuleDrafts } from './rule-drafts.js'

export type Tab = 'Rows' | 'Expression' | 'Rules' | 'Profile' | 'Activity' | 'Faults'

interface Selection {
  stage?: string
  /** The port whose rows are looked at. */
  at?: PortName
  /** Changes when the user chooses, and not when an edit renames what was chosen. */
  serial: number
  /** The stage has just been added. */
  isNew?: boolean
}

/** A stage's own rows, or for a sink those that it gets. */
function portOf({ drawing }: View, stage: string | undefined): PortName | undefined {
  const node = drawing.nodes.find(({ id }) => id === stage)
  const isLinked = (port: string) => drawing.links.some((link) => link.from === stage && link.port === port)
  const ports = node?.ports.filter((port) => port !== 'error') ?? []
  if (node && ports.length > 0) return { stage: node.id, port: ports.find(isLinked) ?? ports[0] }
  const link = drawing.links.find(({ to }) => to === stage)
  return link && { stage: link.from, port: link.port }
}

/** The view, and the changes to it. They are sent one at a time, each for the view that the one before has left. */
function useView(onError: (message: string | undefined) => void) {
  const [view, setView] = useState<View>()
  const latest = useRef<View>()
  const queue = useRef<Promise<unknown>>(Promise.resolve())

  function inTurn<T>(work: (now: { step?: string; revision: number }) => Promise<T>): Promise<T> {
    const turn = queue.current.then(() =>
      work({ step: latest.current?.step, revision: latest.current?.editing?.revision ?? 0 }),
    )
    queue.current = turn.catch(() => {})
    return turn
  }
  function show(next: View) {
    latest.current = next
    setView(next)
    onError(undefined)
  }
  const fail = (thrown: unknown) => onError(messageOf(thrown))
  const open = (step?: string) => inTurn(() => call('view', { step })).then(show, fail)
  const command = (name: 'undo' | 'redo' | 'save' | 'reload') => inTurn((now) => call(name, now).then(show)).catch(fail)
  return { view, inTurn, show, fail, open, command }
}

/** Whether the job has been edited since a run began. Moving a stage does not count. */
function useIsOutdated(view: View | undefined, flow: LiveFlow | undefined): boolean {
  const { stages = [], settings } = view?.editing ?? {}
  const now = JSON.stringify([settings?.options, stages.map(({ options }) => ({ ...options, position: undefined }))])
  // biome-ignore lint/correctness/useExhaustiveDependencies: it keeps the job as it was when the run was first seen.
  const then = useMemo(() => now, [flow?.serial, view?.step, view === undefined])
  return flow !== undefined && now !== then
}

export function useJobState() {
  const [notice, setNotice] = useState<string>()
  const { view, inTurn, show, fail, open, command } = useView(setNotice)
  const [chosen, setChosen] = useState<Selection>({ serial: 0 })
  const [tab, setTab] = useState<Tab>('Rows')
  const renamed = useRef(new Map<string | undefined, string>())
  const live = useLive()
  const step = view?.step
  const flow = live.flows.find((each) => each.step === step)
  const check = useCall('check', view?.editing && { step }, view?.editing?.revision, 100)

  const isOutdated = useIsOutdated(view, flow)
  const ruleDrafts = useRuleDrafts()

  // A watched job shows the flow that started last, until the user chooses one.
  const [chosenStep, chooseStep] = useState<string>()
  const newest = view?.editing ? undefined : live.flows.toSorted((a, b) => b.serial - a.serial)[0]
  // biome-ignore lint/correctness/useExhaustiveDependencies: the view is asked for at the start, and as flows start.
  useEffect(() => void open(chosenStep ?? newest?.step), [chosenStep, newest?.serial])

  const saveRules = (draft: RuleDraft) =>
    inTurn(async ({ step }) => {
      await call('saveRules', draft)
      show(await call('view', { step }))
      ruleDrafts.drop(draft)
    })

  async function save() {
    const outcomes = await Promise.allSettled(Array.from(ruleDrafts.all.values(), saveRules))
    await command('save')
    for (const outcome of outcomes) if (outcome.status === 'rejected') fail(outcome.reason)
  }

  const select = (stage: string | undefined, at?: PortName) => {
    renamed.current.clear()
    setChosen((old) => ({ stage, at, serial: old.stage === stage ? old.serial : old.serial + 1 }))
  }

  /** Rejects if the edit is refused. */
  const tryEdit = (edit: Edit) =>
    inTurn(async (now) => {
      const before = 'stage' in edit ? (renamed.current.get(edit.stage) ?? edit.stage) : undefined
      const { view, stage } = await call('edit', { ...now, edit: before ? ({ ...edit, stage: before } as Edit) : edit })
      show(view)
      if (edit.kind === 'add') {
        select(stage)
        setChosen((old) => ({ ...old, isNew: edit.main === undefined }))
      } else if ('stage' in edit && stage && stage !== before) {
        renamed.current.set(edit.stage, stage)
        setChosen((old) => (old.stage === before ? { stage, serial: old.serial } : old))
      }
    })

  if (!view) return { notice }
  const { nodes } = view.drawing
  const stage = nodes.find(({ id }) => id === chosen.stage)?.id
  const isThere = nodes.some(({ id, ports }) => id === chosen.at?.stage && ports.includes(chosen.at.port))
  const faults: ShownFault[] = check.error ? [{ message: check.error, path: [] }] : (check.reply?.faults ?? [])
  const job = {
    view,
    step,
    live,
    flow,
    counts: new Map(flow?.stages.map((each) => [each.id, each])),
    isRunning: !live.hasEnded && ['starting', 'running', 'draining'].includes(flow?.status ?? ''),
    /** Changes whenever the samples may have. */
    samples: `${flow?.serial} ${flow?.status}`,
    faults,
    isChecked: check.isCurrent,
    columnsAt: (ports: PortName[]) =>
      (check.reply?.columns ?? [])
        .filter((each) => ports.some(({ stage, port }) => stage === each.stage && port === each.port))
        .flatMap(({ names }) => names),
    inputsOf: (id: string): PortName[] =>
      view.drawing.links.filter(({ to }) => to === id).map(({ from, port }) => ({ stage: from, port })),
    stage,
    selectionSerial: chosen.serial,
    isNewStage: chosen.isNew,
    at: isThere ? chosen.at : portOf(view, stage ?? nodes[0]?.id),
    select,
    showRows(at: PortName) {
      select(at.stage, at)
      setTab((old) => (old === 'Expression' || old === 'Profile' ? old : 'Rows'))
    },
    tab,
    setTab,
    tryEdit,
    edit: (edit: Edit) => void tryEdit(edit).catch(fail),
    command,
    isOutdated,
    isSaved: Boolean(view.editing?.isSaved) && ruleDrafts.all.size === 0,
    save,
    reload() {
      ruleDrafts.all.forEach(ruleDrafts.drop)
      void command('reload')
    },
    ruleDrafts,
    saveRules: (draft: RuleDraft) => void saveRules(draft).catch(fail),
    openStep(id: string) {
      select(undefined)
      chooseStep(id)
    },
    start: (kind: LiveFlow['kind']) => void inTurn(({ step }) => call('start', { step, kind })).catch(fail),
    stop: () => void call('stop', {}).catch(fail),
    setNotice,
  }
  return { job, notice }
}

export type Job = NonNullable<ReturnType<typeof useJobState>['job']>

export const JobContext = createContext<Job | undefined>(undefined)

export const useJob = (): Job => useContext(JobContext) as Job
