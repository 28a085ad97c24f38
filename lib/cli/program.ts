import { createRequire } from 'node:module'
import { Command, InvalidArgumentError, Option } from 'commander'
import { checkCommand, convertCommand, filterCommand, jobWithFlags, runCommand } from './commands/flow.js'
import { addProfileCommand } from './commands/profile.js'
import { addParamFlag, addRunFlags, addSourceFlags, threadsFlag, wholeNumber } from './flags.js'
import { print } from './print.js'

function secondsIn(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 86_400))
    throw new InvalidArgumentError('Write a number above 0, up to 86400.')
  return Number(text)
}

export function program(): Command {
  const { version, description } = createRequire(import.meta.url)('millrace/package.json')
  const millrace = new Command('millrace').description(description).version(version).exitOverride()
  const running = (name: string) => addRunFlags(millrace.command(name))
  const copying = (name: string) =>
    running(name).option('--output-delimiter <text>', 'For CSV. The default is the delimiter of the input.')

  copying('filter')
    .description('Keeps the rows that meet a condition.')
    .argument('<condition>', 'As in SQL’s WHERE.')
    .argument('[input]', 'A location.', '-')
    .option('-o, --output <location>', 'Where the rows go that meet it.', '-')
    .option('--reject <location>', 'Where the other rows go.')
    .action(filterCommand)

  copying('convert')
    .description('Copies rows between any two locations.')
    .argument('<input>', 'A location.')
    .argument('<output>', 'A location.')
    .action(convertCommand)

  running('run')
    .description('Runs a job file.')
    .argument('<job>', 'A YAML or JSON file.')
    .option('--resume', 'Goes on with the last run if it did not succeed.')
    .option('--scheduled', 'Stays, and runs the job whenever its schedule is due.')
    .option('--console [port]', 'Serves a read-only view of the run on loopback.', wholeNumber)
    .action(runCommand)

  addParamFlag(millrace.command('history'))
    .description('Lists the runs of a job, or the steps of one.')
    .argument('<job>', 'A YAML or JSON file.')
    .argument('[run]', 'The number of a run, or last.')
    .option('--limit <n>', 'How many of the newest runs are listed.', '20')
    .option('--json', 'Prints them as JSON, with their steps.')
    .action(async (path, run, flags) => (await import('./commands/history.js')).historyCommand(path, run, flags))

  addParamFlag(millrace.command('check'))
    .description('Finds every fault in a job file that needs no rows, and writes nothing.')
    .argument('<job>', 'A YAML or JSON file.')
    .action(checkCommand)

  millrace
    .command('graph')
    .description('Draws a job file.')
    .argument('<job>', 'A YAML or JSON file.')
    .addOption(new Option('--format <name>', 'What is printed.').choices(['svg', 'mermaid', 'dot']).default('svg'))
    .option('--report <file>', 'Puts the rows of a run on the links, from the file that run --report wrote.')
    .action(async (path, flags) => (await import('./commands/graph.js')).graphCommand(path, flags))

  addProfileCommand(millrace)

  addParamFlag(millrace.command('bench'))
    .description('Times a job file’s flow, with its sinks discarded and nothing committed.')
    .argument('<job>', 'A YAML or JSON file.')
    .option('--seconds <n>', 'How long it is repeated, or an endless one is run.', secondsIn, 5)
    .addOption(threadsFlag())
    .option('--errors <location>', 'Goes on past rows that cannot be processed. Nothing is written there.')
    .option('--json', 'Prints the figures as JSON.')
    .action(async (path, flags, command) => {
      const { benchCommand } = await import('./commands/bench.js')
      await benchCommand(await jobWithFlags(path, flags, command), flags)
    })

  addParamFlag(millrace.command('console'))
    .description('Serves a page on which to see, try and edit a job.')
    .argument('<job>', 'A YAML or JSON file. One that is not there yet starts empty.')
    .option('--port <n>', 'The default is any free one.', wholeNumber)
    .action(async (path, flags) => (await import('./commands/console.js')).consoleCommand(path, flags))

  addParamFlag(millrace.command('eval'))
    .description('Prints the value of an expression.')
    .argument('<expression>')
    .option('--row <json>', 'An object with the columns that it names.', '{}')
    // An expression may start with a minus sign.
    .allowUnknownOption()
    .action(async (expression, flags) => (await import('./commands/eval.js')).evalCommand(expression, flags))

  millrace
    .command('list')
    .description('Lists the connectors, formats, verbs, functions, steps and tasks, or shows one in full.')
    .argument('[name]')
    .option('--job <file>', 'Adds the tasks that a job file registers.')
    .action(async (name, flags) => (await import('./commands/list.js')).listCommand(name, flags))

  millrace
    .command('schema')
    .description('Prints the JSON Schema of job files, for completion in editors.')
    .action(async () => print(JSON.stringify(await (await import('../jobs/json-schema.js')).jobSchema())))

  // Commander's own would leave out the flags that are added below.
  millrace
    .command('help [command]', { hidden: true })
    .action(async (name) => void (await program().parseAsync([name ?? [], '--help'].flat(), { from: 'user' })))

  millrace.showHelpAfterError('Run a job with "millrace run <job>". "millrace help" lists the commands.')
  for (const command of millrace.commands) {
    const name = command.name()
    command.showHelpAfterError(`Usage: millrace ${name} ${command.usage()}. "millrace help ${name}" lists the options.`)
  }

  // Making these flags loads zod, which would hold up the start of the workers, so it waits until one may be meant.
  millrace.hook('preSubcommand', async (_, command) => {
    const isUnknown = (word: string) => /^--|^-h$/.test(word) && !command.options.some(({ long }) => long === word)
    const readsInput = !['console', 'eval', 'graph', 'history', 'list', 'schema'].includes(command.name())
    if (readsInput && millrace.args.some(isUnknown)) await addSourceFlags(command)
  })
  return millrace.helpCommand(false)
}
