import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, extname, join, resolve } from 'node:path'
import { runFlow } from '../../api/run-flow.js'
import { Fault } from '../../component/errors.js'
import type { Parsed, Zod } from '../../component/options.js'
import { formatValue } from '../../data/convert.js'
import type { Params } from '../../plan/params.js'
import { withLink } from '../children/input-link.js'
import { argumentList, checkProgram, folderOf, programOptions, runProgram } from '../children/program.js'
import { checkAhead } from '../flows/check-ahead.js'
import { asStepsFlow, type StepsFlow } from '../flows/describe.js'
import { defineStepKind, putOff, type StepContext } from '../step-kind.js'

const INPUT_FILE = 'input_data.tsv'

const interpreters: Record<string, string | undefined> = {
  '.r': 'Rscript',
  '.py': 'python3',
  '.js': process.execPath,
  '.mjs': process.execPath,
  '.cjs': process.execPath,
}

const scriptOptions = (z: Zod) =>
  z.strictObject({
    script: z.string().min(1).describe('The path of an R, Python or Node script.'),
    input: z
      .union([z.string(), z.looseObject({ from: z.string() })], 'expected a location, or from with its options')
      .optional()
      .describe(`A location, or from with its options, whose rows the script finds in ${INPUT_FILE}.`),
    args: argumentList(z).default([]).describe('Its arguments.'),
    interpreter: argumentList(z)
      .min(1)
      .optional()
      .describe('The program that runs it, where its extension does not say.'),
    ...programOptions(z).shape,
  })

type Options = Parsed<ReturnType<typeof scriptOptions>>

function interpreterOf({ script, interpreter }: Options): string[] {
  const standard = interpreters[extname(script).toLowerCase()]
  if (interpreter || standard) return interpreter?.flat() ?? [standard as string]
  const hint = 'Give it the extension .R, .py or .js, or set interpreter.'
  throw new Fault(`it is not known what runs ${script}`, { hint, path: ['script'] })
}

function missing({ script }: Options, { job }: StepContext): Fault | undefined {
  const hint = 'Its path starts from the folder of the job file.'
  return existsSync(resolve(job.directory, script)) ? undefined : new Fault(`there is no script ${script}`, { hint })
}

/** The flow that writes the script's input. Its faults are shown at `input`. */
function inputFlow(input: NonNullable<Options['input']>, to: string, context: StepContext): StepsFlow {
  const source = { ...(typeof input === 'string' ? { from: input } : input), id: 'input' }
  const flow = [source, { id: 'input_data', to, format: 'tsv' }]
  return asStepsFlow({ spec: { flow } }, context, ([key, , ...rest]) =>
    key === 'flow' ? ['input', ...rest] : undefined,
  )
}

/** `load.rows` becomes `MILLRACE_PARAM_LOAD_ROWS`. */
function variablesOf(params: Params): Record<string, string> {
  const variables = Array.from(params, ([name, { value }]) => [
    `MILLRACE_PARAM_${name.replace(/[^\p{L}\p{N}]/gu, '_').toUpperCase()}`,
    [value ?? '']
      .flat()
      .map((item) => formatValue(item, 'json'))
      .join(),
  ])
  return Object.fromEntries(variables)
}

export const script = defineStepKind({
  summary: `Runs an R, Python or Node script, with the job's parameters and its rows in ${INPUT_FILE}.`,
  options: scriptOptions,
  unfilled: ['input'],
  makes: 'anything',
  words: (path) => basename(String(path), extname(String(path))),

  async check(options, checking) {
    const fault = missing(options, checking)
    const mayCome = checking.mayChange(options.script) || checking.awaitsOutputs(checking.step.options.script)
    if (fault && !mayCome) throw fault
    if (fault) checking.note(putOff(fault))
    checkProgram(interpreterOf(options)[0], options, checking)
    if (options.input) await checkAhead(inputFlow(options.input, '/dev/null', checking), checking)
  },

  async run(options, attempt) {
    const { job, children, signal } = attempt
    const fault = missing(options, attempt)
    if (fault) throw fault
    const argv = [...interpreterOf(options), resolve(job.directory, options.script), ...options.args.flat()]
    const run = () => runProgram(argv, { ...options, env: { ...variablesOf(attempt.params), ...options.env } }, attempt)
    if (!options.input) return run()
    const data = children.scratchFile(INPUT_FILE)
    try {
      const { described, params } = inputFlow(options.input, data, attempt)
      const link = { mark: attempt.mark, committing: async () => {} }
      attempt.reported(await runFlow({ ...described, job: link }, { ...attempt.flowOptions, params, signal }))
      return await withLink(join(folderOf(options, attempt), INPUT_FILE), data, signal, run)
    } finally {
      await rm(data, { force: true })
    }
  },
})
