import { z } from 'zod'
import { Fault } from '../../component/errors.js'
import { foldName, suggestName } from '../../data/names.js'
import { FlowError } from '../../plan/flow-error.js'
import { builtInEntries, type Entry, tasksOf } from '../entries.js'
import { optionHelp } from '../option-help.js'
import { print } from '../print.js'
import { table } from '../table.js'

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
  const all = isJobFile
    ? await tasksOf(given as string)
    : [...(await builtInEntries()), ...(job ? await tasksOf(job) : [])]
  if (all.length === 0) return void process.stderr.write(`${given} registers no tasks\n`)
  const sections = wanted ? all.filter(({ name }) => foldName(name) === foldName(wanted)).map(inFull) : overview(all)
  if (wanted && sections.length === 0) {
    const names = all.map(({ name }) => name)
    throw new FlowError([new Fault(`nothing is called ${wanted}`, { hint: suggestName(wanted, names, 'names') })])
  }
  await print(sections.join('\n\n'))
}
