import { readFile } from 'node:fs/promises'
import { type Document, LineCounter, parseDocument, visit, YAMLParseError } from 'yaml'
import { codeOf, Fault, messageOf } from '../errors.js'
import { Locator } from './locator.js'
import { syntaxTrap } from './traps.js'

const LARGEST_FILE = 8 << 20

export interface YamlReading {
  /** The path as the user wrote it. */
  name: string
  /** What the file holds, such as `job file`. */
  noun: string
  /** `failsafe` leaves every value as the text that was written. */
  schema?: 'core' | 'failsafe'
  /** Hides what a message must not show of a line. */
  shown?(line: string): string
}

export async function yamlText(path: string, { name, noun }: YamlReading): Promise<string> {
  const bytes = await readFile(path).catch((error) => {
    if (codeOf(error) === 'EISDIR') throw new Fault(`${name} is a folder`, { hint: `Name a ${noun} in it.` })
    throw new Fault(`${name}: ${codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error)}`)
  })
  if (bytes.length > LARGEST_FILE) throw new Fault(`${name} is larger than the 8 MiB that a ${noun} may be`)
  try {
    // A lone CR ends a line in YAML, but not for its parser.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r(?!\n)/g, '\n')
  } catch {
    throw new Fault(`${name} is not UTF-8`, { hint: 'Save it in that encoding.' })
  }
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

/** Parses YAML or JSON, or throws a fault that marks what is wrong with its syntax. */
export function parseYaml(text: string, reading: YamlReading): { document: Document; locator: Locator } {
  const { name, schema = 'core', shown } = reading
  const lines = new LineCounter()
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, schema })
  const locator = new Locator(name, text, document, lines, shown)
  const [error] = [...document.errors, ...document.warnings, ...strayAliases(document)]
  if (!error) return { document, locator }
  const excerpt = locator.at({ start: error.pos[0], end: error.pos[1] })
  const message = error.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : error.message
  throw new Fault(message, { hint: syntaxTrap(excerpt.line), excerpt })
}

export const readYamlFile = async (path: string, reading: YamlReading) =>
  parseYaml(await yamlText(path, reading), reading)
