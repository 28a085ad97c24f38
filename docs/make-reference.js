// Prints reference.md from the schemas that validate the options. `npm run reference` saves it.
import { z } from 'zod'
import { builtInEntries } from '../dist/lib/cli/entries.js'
import { optionHelp } from '../dist/lib/cli/option-help.js'
import { jobOptions } from '../dist/lib/jobs/options.js'
import { errorsOptions, flowOptions } from '../dist/lib/plan/stage-options.js'

const INTRODUCTION = `# Reference

Every option, made by \`npm run reference\` from the schemas that check them. \`millrace list <name>\` prints the same for one part.
A file, a stream or a remote file also takes the options of its format. Durations are milliseconds, or text such as \`3s\`.
[Expressions](expressions.md) has the functions.`

const escaped = (text) => text.replace(/[|<*$]/g, '\\$&')
const rowOf = (cells) => `| ${cells.map(escaped).join(' | ')} |`
const defaultOf = (value) => (value === undefined || typeof value === 'object' ? '' : `\`${JSON.stringify(value)}\``)

const linesOf = (schemas) =>
  schemas
    .flatMap((schema) => optionHelp(z, schema))
    .map((option) => rowOf([`\`${option.name}\``, option.type, defaultOf(option.default), option.description]))

const tableOf = (heading, lines) =>
  lines.length === 0 ? [] : [rowOf([heading, 'Type', 'Default', 'Meaning']), '|---|---|---|---|', ...lines].join('\n')

/** The options that all of a group share stand once, and so do those of parts that differ only in name. */
function sectionOf(group, entries) {
  const tables = entries.map(({ options }) =>
    Object.entries(options).map(([side, schemas]) => [side, linesOf(schemas)]),
  )
  const isShared = (side, line) => tables.every((each) => new Map(each).get(side)?.includes(line))
  const only = (isWanted) => (sides) =>
    sides.flatMap(([side, lines]) =>
      tableOf(
        side,
        lines.filter((line) => isWanted(side, line)),
      ),
    )
  const shared = only(isShared)(tables[0])
  const own = tables.map(only((side, line) => !isShared(side, line))).map((each) => each.join('\n\n'))
  const parts = entries.flatMap(({ name, summary }, index) => {
    const first = own.indexOf(own[index])
    const body = own[index] && first < index ? `Its options are those of \`${entries[first].name}\`.` : own[index]
    return [`### ${name}`, escaped(summary), body]
  })
  return [`## ${group}`, shared.length > 0 && 'All of them take:', ...shared, ...parts]
}

const entries = (await builtInEntries()).filter(({ group }) => group !== 'Functions')
const groups = [...new Set(entries.map(({ group }) => group))]
const page = [
  INTRODUCTION,
  groups.map((group) => `[${group}](#${group.toLowerCase().replace(' ', '-')})`).join(' · '),
  '## The top of a job file',
  tableOf('Options', [...new Set(linesOf([flowOptions(z), jobOptions(z)]))]),
  tableOf('Under `errors`', linesOf([errorsOptions(z)])),
  ...groups.flatMap((name) =>
    sectionOf(
      name,
      entries.filter(({ group }) => group === name),
    ),
  ),
]
console.log(page.flat().filter(Boolean).join('\n\n'))
