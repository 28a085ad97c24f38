import { type ZodObject, z } from 'zod'
import { builtInNames, loadBuiltIn, type PartKind } from '../catalog.js'
import { Fault } from '../component/errors.js'
import { foldName, suggestName } from '../data/names.js'
import { describeFunctions } from '../expression/index.js'
import { refusal } from '../jobs/faults.js'
import { readJobFile } from '../jobs/job-file.js'
import { stepOptions } from '../jobs/options.js'
import { stepKinds } from '../jobs/step-kinds.js'
import { findTask, taskNames } from '../jobs/tasks.js'
import { FlowError } from '../plan/flow-error.js'
import type { Component } from '../plan/spec.js'
import { byteSourceOptions, sourceOptions } from '../plan/stage-options.js'
import { optionHelp } from './option-help.js'
import { print } from './print.js'
import { table } from './table.js'

interface Entry {
  group: string
  name: string
  title: string
  summary: string
  options: Record<string, ZodObject[]>
}

const groups: Record<PartKind, string> = {
  source: 'Sources',
  sink: 'Sinks',
  format: 'Formats',
  recordFormat: 'Topic formats',
  operator: 'Verbs',
}

function optionsOf(part: Component): Entry['options'] {
  if (part.kind === 'source') return { Options: [part.options(z), sourceOptions(z)] }
  if (part.kind === 'recordFormat') return { Reading: [part.reading.options(z)], Writing: [part.writing.options(z)] }
  if (part.kind !== 'format') return { Options: [part.options(z)] }
  return { Reading: [part.reading.options(z), byteSourceOptions(z, part)], Writing: [part.writing.options(z)] }
}

async function entries(): Promise<Entry[]> {
  const found: Entry[] = []
  for (const [kind, group] of Object.entries(groups) as [PartKind, string][]) {
    for (const name of builtInNames(kind)) {
      const part = await loadBuiltIn<Component>({ kind, name })
      found.push({ group, name, title: name, summary: part.summary, options: optionsOf(part) })
    }
  }
  const functions = describeFunctions().map(({ name, signature, summary }) => ({ name, title: signature, summary }))
  const steps = Object.entries(stepKinds).map(([name, { summary, options }]) => ({
    group: 'Steps',
    name,
    title: name,
    summary,
    options: { Options: [options(z), stepOptions(z)] },
  }))
  return [...found, ...functions.map((each) => ({ ...each, group: 'Functions', options: {} })), ...steps]
}

async function tasksOf(path: string): Promise<Entry[]> {
  const job = await readJobFile(path)
  const tasks = await Promise.all(taskNames(job).map((name) => findTask(name, job, z))).catch((thrown) => {
    throw refusal(job, thrown)
  })
  return tasks.map((found) => {
    const task = 'task' in found ? found.task : undefined
    const summary = found.summary ?? task?.summary ?? (task ? 'A module.' : 'A command.')
    const options = { Settings: task?.settings ? [task.settings(z)] : [] }
    return { group: 'Tasks', name: found.name, title: found.name, summary, options }
  })
}

function inFull({ group, title, summary, options }: Entry): string {
  const sections = Object.entries(options).flatMap(([heading, schemas]) => {
    const rows = schemas
      .flatMap((schema) => optionHelp(z, schema))
      .map(({ name, type, description, default: standard }) => {
        const shown =
          standard === undefined || typeof standard === 'object' ? '' : ` Default: ${JSON.stringify(standard)}`
        return ['', name, type, description + shown]
      })
    return rows.length > 0 ? [`${heading}:\n${table(rows)}`] : []
  })
  return [`${title} (${group.toLowerCase().slice(0, -1)}): ${summary}`, ...sections].join('\n')
}

function overview(all: Entry[]): string[] {
  return [...new Set(all.map(({ group }) => group))].map((group) => {
    const rows = all.filter((entry) => entry.group === group).map(({ name, summary }) => ['', name, summary])
    return `${group}:\n${table(rows)}`
  })
}

export async function listCommand(given: string | undefined, { job }: { job?: string } = {}): Promise<void> {
  const isJobFile = /\.(ya?ml|json)$/i.test(given ?? '')
  const wanted = isJobFile ? undefined : given
  const all = isJobFile ? await tasksOf(given as string) : [...(await entries()), ...(job ? await tasksOf(job) : [])]
  if (all.length === 0) return void process.stderr.write(`${given} registers no tasks\n`)
  const sections = wanted ? all.filter(({ name }) => foldName(name) === foldName(wanted)).map(inFull) : overview(all)
  if (wanted && sections.length === 0) {
    const names = all.map(({ name }) => name)
    throw new FlowError([new Fault(`nothing is called ${wanted}`, { hint: suggestName(wanted, names, 'names') })])
  }
  await print(sections.join('\n\n'))
}
