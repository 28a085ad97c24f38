import { basename } from 'node:path'
import { Fault } from '../../component/errors.js'
import { isRow } from '../../data/objects.js'
import { faultsIn } from '../../plan/flow-error.js'
import type { Run } from '../../runtime/run.js'
import type { Calls, Edit, LiveFlow, Options, PortName, View, WatchingCalls } from '../protocol.js'
import { Samples } from '../samples.js'
import { withSecretsBack } from '../secrets.js'
import { noDrawing, Viewer } from '../viewer.js'
import { Draft } from './draft.js'
import { Stages, withSetting } from './edits.js'
import { formsView, shownOptions, stagesOf, verbsOf } from './flow-view.js'
import { Forms, SETTINGS } from './forms.js'
import { checkWhole, openFlow, runWhole } from './job-flows.js'
import { bindSoundPart, PREVIEW_ROWS, preview, withoutStandardInput } from './preview.js'
import { editingRequests } from './requests.js'
import { StagesRuleFile } from './rule-files.js'
import { shownFaults } from './shown-faults.js'
import { type Bench, tryCondition, tryRules, tryValue } from './trials.js'

type Step = string | undefined

/** The console of a job file, which it edits, previews and runs. */
export class Editor extends Viewer {
  readonly draft: Draft
  private forms!: Forms
  private running?: { stop: AbortController; ended: Promise<void> }
  private checking = new AbortController()

  private constructor(path: string, params: Options) {
    super()
    const draft = new Draft(path, params, this.secrets)
    this.draft = draft
    const changing = (step: Step, revision: number | undefined, change: () => unknown) =>
      draft.inTurn(revision, async () => {
        await change()
        return this.view(step)
      })
    this.offer<Omit<Calls, keyof WatchingCalls>>(editingRequests, {
      edit: ({ step, revision, edit }) => draft.inTurn(revision, () => this.edit(step, edit)),
      undo: ({ step }) => changing(step, undefined, () => draft.travel(-1)),
      redo: ({ step }) => changing(step, undefined, () => draft.travel(1)),
      save: ({ step, revision }) => changing(step, revision, () => draft.save()),
      reload: ({ step }) => changing(step, undefined, () => this.reload()),
      check: ({ step }) => this.check(step),
      start: ({ step, kind }) => this.start(step, kind),
      stop: () => this.stop().then(() => ({})),
      tryExpression: async ({ step, at, text, as }) =>
        (as === 'value' ? tryValue : tryCondition)(await this.bench(step, at), text),
      tryRules: async ({ step, stage, at, set }) =>
        tryRules(await this.bench(step, at), await this.rulesStage(step, stage), set),
      readRules: ({ step, stage }) => this.readRules(step, stage),
      saveRules: ({ step, stage, set, version }) =>
        draft.inTurn(undefined, () => this.saveRules(step, stage, set, version)),
    })
  }

  /** Throws if the file is there, and is not a job that can be drawn. */
  static async open(path: string, params: Options = {}): Promise<Editor> {
    const editor = new Editor(path, params)
    await editor.reload()
    return editor
  }

  protected get isBusy(): boolean {
    return this.running !== undefined
  }

  /** An endless flow drains, and a finite one publishes nothing. */
  async stop(): Promise<void> {
    this.checking.abort()
    this.running?.stop.abort()
    await this.running?.ended
  }

  protected async view(wanted: Step): Promise<View> {
    const { path, options, status } = this.draft
    const flow = await this.flowAt(wanted)
    const { steps, step } = flow
    // A stage with no verb, id or input cannot be drawn, and the check says why.
    const drawing = await this.drawingOf(flow).catch(() => undefined)
    const forms = await formsView(drawing ? flow : { ...flow, spec: { flow: [] } }, options, this.forms, this.secrets)
    const file = basename(path)
    const name = String(options.name ?? file)
    return { name, steps, step, drawing: drawing ?? noDrawing, editing: { file, ...status, ...forms } }
  }

  private async flowAt(step: Step) {
    return openFlow(await withoutStandardInput(this.draft.job), step, this.draft.params)
  }

  private async reload(): Promise<void> {
    await this.draft.reload()
    this.forms = await Forms.of((await this.flowAt(undefined)).use)
  }

  private async edit(step: Step, sent: Edit) {
    const { draft } = this
    const flow = await this.flowAt(step)
    const unmasked = (real: Options, { option, value }: Edit & { kind: 'set' }) =>
      withSecretsBack(value, shownOptions(real, this.secrets)[option], real[option])
    if (sent.kind === 'set' && sent.stage === undefined) {
      if (!SETTINGS.includes(sent.option)) throw new Fault(`${sent.option} is changed only in the file`)
      await draft.change(withSetting(draft.options, sent.option, unmasked(draft.options, sent)))
      return { view: await this.view(step) }
    }
    const written = 'stage' in sent ? stagesOf(flow).find(({ id }) => id === sent.stage)?.written : undefined
    const edit = sent.kind === 'set' && written ? { ...sent, value: unmasked(written, sent) } : sent
    const blank = edit.kind === 'add' ? this.forms.blank(edit.verb) : undefined
    const changed = new Stages(flow.spec.flow, verbsOf(flow)).apply(edit, blank)
    await draft.change(flow.within(changed.flow))
    return { view: await this.view(step), stage: changed.stage }
  }

  private async check(step: Step) {
    this.checking.abort()
    this.checking = new AbortController()
    const { signal } = this.checking
    const flow = await this.flowAt(step)
    const drawing = await this.drawingOf(flow).catch(() => undefined)
    if (drawing?.nodes.length === 0 && !flow.steps) return { faults: [], columns: [] }

    let samples: Samples | undefined
    const watch = (run: Run) => {
      samples = new Samples(run, 0)
    }
    const job = await withoutStandardInput(this.draft.job)
    const whole = await checkWhole(job, { params: this.draft.params, signal }).then(() => [], faultsIn)
    // The faults of an unfinished flow hide those that only binding finds.
    const bound = drawing ? await bindSoundPart(flow, { signal, watch }) : []
    signal.throwIfAborted()
    // What an earlier step will make is not there yet, which only the check of the whole job knows.
    const faults = [...whole, ...bound.filter(({ details }) => !flow.steps || details.expression)]
    const columns = (samples?.all() ?? [])
      .filter(({ stage }) => drawing?.nodes.some(({ id }) => id === stage))
      .map(({ sample, ...at }) => ({
        ...at,
        names: sample.schema.columns.map(({ name }) => this.secrets.inData(name)),
      }))
    return { faults: shownFaults(faults, this.secrets, drawing, flow.step), columns }
  }

  private start(step: Step, kind: LiveFlow['kind']): object {
    if (this.running) throw new Fault('a run is under way', { hint: 'Stop it first.' })
    const stop = new AbortController()
    const work = kind === 'preview' ? this.preview(step, stop.signal) : this.run(stop.signal)
    const ended = work.finally(() => {
      this.running = undefined
    })
    this.running = { stop, ended }
    return {}
  }

  private async preview(step: Step, signal: AbortSignal): Promise<void> {
    const monitor = this.newMonitor(step, 'preview', PREVIEW_ROWS)
    try {
      await preview(await this.flowAt(step), monitor, signal)
      monitor.end('done')
    } catch (thrown) {
      monitor.end(signal.aborted ? 'stopped' : 'failed', thrown)
    }
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { job, params, options } = this.draft
    this.monitors.clear()
    this.steps.clear()
    this.failure = undefined
    const isLone = !options.steps
    if (isLone) this.newMonitor(undefined, 'run', PREVIEW_ROWS)
    try {
      await runWhole(await withoutStandardInput(job), { params, signal, ...this.following(PREVIEW_ROWS, isLone) })
    } catch (thrown) {
      this.monitors.get(undefined)?.end(signal.aborted ? 'stopped' : 'failed', thrown)
      if (!signal.aborted) this.failure = this.explain(thrown)
    }
  }

  private async bench(step: Step, at: PortName): Promise<Bench> {
    const sample = this.sampleAt(step, at)
    if (!sample) throw new Fault('there are no sample rows here', { hint: 'Run a preview.' })
    return { sample, flow: await this.flowAt(step), secrets: this.secrets }
  }

  private async rulesStage(step: Step, stage: string): Promise<Options> {
    const found = stagesOf(await this.flowAt(step)).find(({ id, verb }) => id === stage && verb === 'rules')
    if (found) return found.written
    throw new Fault(`no rules stage has the id "${stage}"`)
  }

  private async readRules(step: Step, stage: string) {
    const { rules } = await this.rulesStage(step, stage)
    if (isRow(rules)) {
      const set = shownOptions(rules, this.secrets)
      return { stage, name: `${stage}, in the job file`, version: JSON.stringify(set), set }
    }
    const file = await new StagesRuleFile(String(rules), await this.flowAt(step)).read()
    return { ...file, stage, name: this.secrets.inMessage(file.name) }
  }

  /** A rule set that is written in the job becomes one more change to the job. */
  private async saveRules(step: Step, stage: string, set: Options, version: string): Promise<object> {
    const { rules } = await this.rulesStage(step, stage)
    if (isRow(rules)) {
      if (version !== (await this.readRules(step, stage)).version) throw new Fault('the rules have changed meanwhile')
      await this.edit(step, { kind: 'set', stage, option: 'rules', value: set })
    } else {
      await new StagesRuleFile(String(rules), await this.flowAt(step)).save(set, version)
    }
    this.draft.revision++
    return {}
  }
}
