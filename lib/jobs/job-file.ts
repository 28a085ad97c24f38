import { readFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { type Document, isPair, LineCounter, parseDocument, visit, YAMLParseError } from 'yaml'
import { codeOf, Fault, messageOf } from '../component/errors.js'
import { isRow } from '../data/objects.js'
import { FlowError } from '../plan/flow-error.js'
import type { Described, FlowSpec } from '../plan/spec.js'
import { Locator } from './locate.js'
import { loadOwnParts } from './own-parts.js'
import { syntaxTrap } from './yaml-traps.js'

const LARGEST_JOB_FILE = 8 << 20

const refusal = (message: string, hint?: string) => new FlowError([new Fault(message, { hint })])

async function textOf(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error) => {
    if (codeOf(error) === 'EISDIR') throw refusal(`${path} is a folder`, 'Name a job file in it.')
    throw refusal(`${path}: ${codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error)}`)
  })
  if (bytes.length > LARGEST_JOB_FILE) throw refusal(`${path} is larger than the 8 MiB that a job file may be`)
  try {
    // A lone CR ends a line in YAML, but not for its parser.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r(?!\n)/g, '\n')
  } catch {
    throw refusal(`${path} is not UTF-8`, 'Save it in that encoding.')
  }
}

/** Keeps as text the numbers that would not survive being read as one, such as 01234, 1.10 or a long id. */
function keepSpellings(document: Document): void {
  visit(document, {
    Scalar(_key, node, path) {
      const { value, source = '' } = node
      if (typeof value !== 'number' || String(value) === source) return
      if (/^-?[1-9]\d{15,}$/.test(source)) node.value = BigInt(source)
      else if (/^[-+]?(0\d|\d*\.\d{16})/.test(source)) node.value = source
      else if (/^-?\d+\.\d*0$/.test(source)) {
        const keys = path.filter(isPair).map(({ key }) => String(key))
        if (keys.at(-2) === 'derive' || (keys[0] === 'params' && keys[2] === 'default')) node.value = source
        if (keys[0] === 'params' && keys.length === 2 && isPair(path.at(-1)))
          node.value = { type: 'decimal', default: source }
      }
    },
  })
}

/** A glob such as *.csv is an alias to YAML, whose own complaint about one has no place. */
function strayAliases(document: Document): YAMLParseError[] {
  const found: YAMLParseError[] = []
  visit(document, {
    Alias(_key, alias) {
      const [start, end] = alias.range ?? [0, 0]
      if (!alias.resolve(document)) found.push(new YAMLParseError([start, end], 'BAD_ALIAS', 'No anchor has this name'))
    },
  })
  return found
}

/** Reads a YAML or JSON job file. Faults in its options are found when it is bound, and shown where they stand. */
export async function readJobFile(path: string): Promise<Described> {
  const text = await textOf(path)
  const lines = new LineCounter()
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false })
  const locator = new Locator(path, text, document, lines)
  const [error] = [...document.errors, ...document.warnings, ...strayAliases(document)]
  if (error) {
    const excerpt = locator.at({ start: error.pos[0], end: error.pos[1] })
    const message = error.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : error.message
    throw new FlowError([new Fault(message, { hint: syntaxTrap(excerpt.line) })], () => excerpt)
  }
  let spec: unknown
  try {
    keepSpellings(document)
    spec = document.toJS()
  } catch (thrown) {
    throw refusal(`${path}: ${messageOf(thrown)}`)
  }
  if (!isRow(spec))
    throw refusal(`${path} is not a job file`, 'One has "flow:" at the top, and its stages in a list below.')
  const file = { directory: dirname(resolve(path)), locate: locator.find.bind(locator) }
  const use = await loadOwnParts(spec.use, file.directory).catch((fault: Fault) => {
    throw new FlowError([fault], () => file.locate(fault.details.path ?? [], undefined))
  })
  return { spec: spec as unknown as FlowSpec, use, file }
}
