import { resolve } from 'node:path'
import { type Command, InvalidArgumentError, Option } from 'commander'
import type { Format } from '../component/format.js'
import type { Duration } from '../component/options.js'
import { Parts } from '../plan/parts.js'
import { byteSourceOptions, sourceOptions } from '../plan/stage-options.js'
import { type OptionHelp, optionHelp } from './option-help.js'

export interface Flags {
  param?: Record<string, string>
  inputFormat?: string
  outputFormat?: string
  outputDelimiter?: string
  errors?: string
  threads?: number
  drainTimeout?: Duration
  metrics?: string
  report?: string
  quiet?: boolean
}

const SOURCE_GROUP = 'How the input is read:'

function splitAt(mark: RegExp, text: string, form: string): [string, string] {
  const at = text.search(mark)
  if (at < 1) throw new InvalidArgumentError(`Write ${form}.`)
  return [text.slice(0, at).trim(), text.slice(at + 1)]
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Write a whole number.')
  return Number(text)
}

const listOf = (text: string) => text.split(',').map((item) => item.trim())
const typesIn = (text: string) => Object.fromEntries(listOf(text).map((item) => splitAt(/[:=]/, item, 'name:type')))

/** How a flag's text becomes an option's value, by the option's type. Lists add up, and the option's schema validates. */
const readers: Record<string, [placeholder: string, read: (text: string, earlier: unknown) => unknown]> = {
  integer: ['n', wholeNumber],
  array: ['a,b', (text, earlier = []) => [earlier, listOf(text)].flat()],
  object: ['name:type,…', (text, earlier) => ({ ...Object(earlier), ...typesIn(text) })],
  boolean: ['true|false', (text) => (text === 'true' || text === 'false' ? text === 'true' : text)],
}

function flagsOf({ name, type, description }: OptionHelp): Option[] {
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
  const [placeholder, read] = readers[type] ?? [type.startsWith('string') ? 'text' : type.replaceAll(' ', ''), String]
  const option = new Option(`--${flag} <${placeholder}>`, description).argParser(read)
  return type === 'boolean' ? [option, new Option(`--no-${flag}`, `The same as --${flag} false.`)] : [option]
}

export function addParamFlag(command: Command): Command {
  return command.option('-p, --param <name=value>', 'A value for a parameter.', (text, params: object = {}) => ({
    ...params,
    ...Object.fromEntries([splitAt(/=/, text, 'name=value')]),
  }))
}

export const threadsFlag = (): Option =>
  new Option('--threads <n>', 'The default is one for each core, up to four.').argParser(wholeNumber)

export function addRunFlags(command: Command): Command {
  return addParamFlag(command)
    .option('--input-format <format>', 'The format of the input, where its extension does not give it.')
    .option('--output-format <format>', 'The format of the output, where its extension does not give it.')
    .option('--errors <location>', 'Where rows go that cannot be processed. Without it, one fails the run.')
    .addOption(threadsFlag())
    .option('--drain-timeout <duration>', 'How long a stop or a rebalance waits for rows under way: 25s by default.')
    .option('--metrics <[host:]port>', 'Serves /metrics, /healthz and /readyz during the run.')
    .option('--report <file>', 'Writes the run report as JSON.')
    .option('-q, --quiet', 'Shows no progress, closing table or notes.')
}

/** Adds a flag for each option of a CSV source and of a workbook. */
export async function addSourceFlags(command: Command): Promise<void> {
  const { z } = await import('zod')
  const csv = (await new Parts().load('format', 'csv'))?.definition as Format
  const xlsx = (await new Parts().load('format', 'xlsx'))?.definition as Format
  const shapes = [xlsx.reading.options(z), csv.reading.options(z), sourceOptions(z), byteSourceOptions(z, csv)].map(
    ({ shape }) => shape,
  )
  const options = optionHelp(z, z.object(Object.assign({}, ...shapes))).filter(({ name }) => name !== 'format')
  // `profile --layout` writes one, so there the layout to read by has a longer name.
  const isTaken = (name: string) => command.options.some((flag) => flag.attributeName() === name)
  const named = options.map((each) =>
    each.name === 'layout' && isTaken('layout') ? { ...each, name: 'inputLayout' } : each,
  )
  for (const flag of named.flatMap(flagsOf)) command.addOption(flag.helpGroup(SOURCE_GROUP))
}

/** The source options that a command's flags have set. */
export function sourceOptionsOf(command: Command): Record<string, unknown> {
  const names = command.options
    .filter((flag) => flag.helpGroupHeading === SOURCE_GROUP)
    .map((flag) => flag.attributeName())
  const given = [
    ...names.map((name) => [name === 'inputLayout' ? 'layout' : name, command.getOptionValue(name)]),
    ['format', command.getOptionValue('inputFormat')],
  ]
  const options = Object.fromEntries(given.filter(([, value]) => value !== undefined))
  // A path on the command line starts from the current folder, and not from a job's.
  return options.layout && command.registeredArguments[0].name() === 'job'
    ? { ...options, layout: resolve(options.layout) }
    : options
}
