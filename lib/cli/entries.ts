import { type ZodObject, z } from 'zod'
import { builtInNames, loadBuiltIn, type PartKind } from '../catalog.js'
import { describeFunctions } from '../expression/index.js'
import { refusal } from '../jobs/faults.js'
import { readJobFile } from '../jobs/job-file.js'
import { stepOptions } from '../jobs/options.js'
import { schemasOfFormat, schemasOfPart } from '../jobs/part-options.js'
import { stepKinds } from '../jobs/step-kinds.js'
import { findTask, taskNames } from '../jobs/tasks.js'
import type { Component } from '../plan/spec.js'

export interface Entry {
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
  if (!('reading' in part)) return { Options: schemasOfPart(z, part) }
  const { reading, writing } = schemasOfFormat(z, part)
  return { Reading: reading, Writing: writing }
}

/** Everything built in that a job can name, with its options. */
export async function builtInEntries(): Promise<Entry[]> {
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

export async function tasksOf(path: string): Promise<Entry[]> {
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
