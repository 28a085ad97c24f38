import { createRequire } from 'node:module'
import { Command } from 'commander'
import { addParamFlag, addRunFlags, addSourceFlags, sourceFlags } from './flags.js'
import { checkJob, convertCommand, filterCommand, runJob } from './flow-commands.js'

export async function program(): Promise<Command> {
  const { version, description } = createRequire(import.meta.url)('millrace/package.json')
  const millrace = new Command('millrace').description(description).version(version).exitOverride()
  const readingFlags = await sourceFlags()
  const running = (name: string) => addSourceFlags(addRunFlags(millrace.command(name)), readingFlags)

  running('filter')
    .description('Keeps the rows that meet a condition.')
    .argument('<condition>', 'As in SQL’s WHERE.')
    .argument('[input]', 'A location.', '-')
    .option('-o, --output <location>', 'Where the rows go that meet it.', '-')
    .option('--reject <location>', 'Where the other rows go.')
    .action(filterCommand)

  running('convert')
    .description('Copies rows between any two locations.')
    .argument('<input>', 'A location.')
    .argument('<output>', 'A location.')
    .action(convertCommand)

  running('run').description('Runs a job file.').argument('<job>', 'A YAML or JSON file.').action(runJob)

  addSourceFlags(addParamFlag(millrace.command('check')), readingFlags)
    .description('Finds every fault in a job file that needs no rows, and writes nothing.')
    .argument('<job>', 'A YAML or JSON file.')
    .action(checkJob)

  addParamFlag(millrace.command('eval'))
    .description('Prints the value of an expression.')
    .argument('<expression>')
    .option('--row <json>', 'An object with the columns that it names.', '{}')
    // An expression may start with a minus sign.
    .allowUnknownOption()
    .action(async (expression, flags) => (await import('./eval-command.js')).evalCommand(expression, flags))

  millrace
    .command('list')
    .description('Lists the connectors, formats, verbs and functions, or shows one in full.')
    .argument('[name]')
    .action(async (name) => (await import('./list-command.js')).listCommand(name))

  return millrace
}
