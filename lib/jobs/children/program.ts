// What commands, scripts and the tasks that are commands have in common.

import { accessSync, constants, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { basename, delimiter, resolve } from 'node:path'
import { codeOf, Fault } from '../../component/errors.js'
import type { Parsed, Zod } from '../../component/options.js'
import { formatValue } from '../../data/convert.js'
import { parseJson } from '../../data/json.js'
import { MOST_OUTPUT_BYTES, type Outputs, outputsOf, tooLarge } from '../outputs.js'
import { type Attempt, type Checking, putOff, type StepContext } from '../step-kind.js'

const LINES_IN_A_FAULT = 10

const argument = (z: Zod) =>
  z
    .union([z.string(), z.number(), z.bigint(), z.boolean(), z.date()], 'expected text or a number')
    .transform((value) => formatValue(value, 'json'))

/** A parameter that is a list gives one argument for each item. */
export const argumentList = (z: Zod) =>
  z.array(z.union([argument(z), z.array(argument(z))], 'expected text or a number'), {
    error: 'expected a list, such as [gzip, -k, out.csv], since there is no shell to split a line',
  })

export const programOptions = (z: Zod) =>
  z.strictObject({
    env: z.record(z.string(), argument(z)).default({}).describe('Environment variables, beside those of Millrace.'),
    directory: z.string().default('.').describe('Its working folder, from that of the job file.'),
  })

export type ProgramOptions = Parsed<ReturnType<typeof programOptions>>

export const folderOf = ({ directory }: ProgramOptions, { job }: StepContext): string =>
  resolve(job.directory, directory)

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false })

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** Why a program cannot start, if it cannot. */
function obstacleTo(program: string, options: ProgramOptions, context: StepContext): Fault | undefined {
  const cwd = folderOf(options, context)
  if (!statOf(cwd)?.isDirectory()) return new Fault(`there is no folder ${cwd}`, { path: ['directory'], absent: true })
  const isPath = program.includes('/')
  const folders = isPath ? [''] : (options.env.PATH ?? process.env.PATH ?? '/usr/bin:/bin').split(delimiter)
  if (folders.some((folder) => canRun(resolve(cwd, folder, program)))) return undefined
  const isHere = statOf(resolve(cwd, program))?.isFile()
  if (isPath && isHere) return new Fault(`${program} may not be run`, { hint: 'Make it executable.', absent: true })
  const advice = isHere ? `Write ./${program} for the file of that name.` : 'Install it, or give its path.'
  const hint = /\s/.test(program) ? 'Each argument is an item of its own in the list.' : advice
  return new Fault(`there is no program ${program}`, { hint, absent: isPath })
}

export function checkProgram(program: string, options: ProgramOptions, checking: Checking): void {
  const fault = obstacleTo(program, options, checking)
  if (!fault || checking.awaitsOutputs(checking.step.options)) return
  if (!(fault.details.absent ? checking.mayAppear('file', program) : checking.isDeclared(program))) throw fault
  checking.note(putOff(fault))
}

/** A value is a number or a boolean where it would be written back the same, so `007` stays text. */
function valueOfText(text: string): unknown {
  const value = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text) ? parseJson(text) : text
  return String(value) === text ? value : text
}

async function outputsIn(path: string): Promise<Outputs> {
  const size = statOf(path)?.size
  if (!size) return {}
  if (size > MOST_OUTPUT_BYTES) throw tooLarge()
  const lines = (await readFile(path, 'utf8')).replace(/^\ufeff/, '').split(/\r?\n/)
  const pairs = lines.flatMap((line, index) => {
    const [, name, text] = /^\s*([\p{L}\p{N}_]+)\s*=(.*)$/su.exec(line) ?? []
    if (name || !line.trim()) return name ? [[name, valueOfText(text.trim())] as const] : []
    throw new Fault(`line ${index + 1} of its outputs is not name=value`, { hint: 'Write one output a line.' })
  })
  const decimals = pairs.filter(([, value]) => typeof value === 'string' && /^-?(0|[1-9]\d*)\.\d+$/.test(value))
  return outputsOf(Object.fromEntries(pairs), new Map(decimals.map(([name]) => [name, 'decimal'])))
}

/** Runs a program to its end, and gives what it has written to the file that `MILLRACE_OUTPUTS` names. */
export async function runProgram(argv: string[], options: ProgramOptions, attempt: Attempt): Promise<Outputs> {
  const { children, signal } = attempt
  const outputs = children.scratchFile('outputs')
  const lastLines: string[] = []
  const running = children.run({
    argv,
    cwd: folderOf(options, attempt),
    env: { ...process.env, ...options.env, MILLRACE_OUTPUTS: outputs },
    signal,
    onLine(line, stream) {
      attempt.log('info', line, { stream })
      if (stream === 'stderr' && lastLines.push(line) > LINES_IN_A_FAULT) lastLines.shift()
    },
  })
  const ending = await running.catch((thrown) => {
    const cannotStart = ['ENOENT', 'EACCES'].includes(codeOf(thrown) as string)
    throw (cannotStart && obstacleTo(argv[0], options, attempt)) || thrown
  })
  if (ending === 0) return outputsIn(outputs)
  const how = typeof ending === 'number' ? `exited with status ${ending}` : `was ended by ${ending}`
  const hint = lastLines.length > 0 ? ['Its last words:', ...lastLines].join('\n    ') : undefined
  throw new Fault(`${basename(argv[0])} ${how}`, { hint })
}
