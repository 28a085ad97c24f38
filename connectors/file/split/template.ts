import { Fault } from '../../../lib/component/errors.js'

/** One name of a path: `texts[0]`, the value of `columns[0]`, `texts[1]`, and so on. */
export interface NameTemplate {
  texts: string[]
  /** Positions among the template's columns. */
  columns: number[]
}

export interface Template {
  /** The folder that holds every file. */
  base: string
  /** The path from there. */
  rest: string
  names: NameTemplate[]
}

const placeholder = /\{([^{}]+)\}/g

/** The columns that a path names, each once. */
export const columnsIn = (path: string): string[] => [
  ...new Set(Array.from(path.matchAll(placeholder), ([, name]) => name).filter((name) => name !== 'instance')),
]

/** `path` has its `{instance}` filled in. */
export function parseTemplate(path: string): Template {
  const columns = columnsIn(path)
  const separator = process.platform === 'win32' ? /[/\\](?![^{]*\})/ : /\/(?![^{]*\})/
  const all = path.split(separator)
  const first = all.findIndex((name) => name.includes('{'))
  const names = all.slice(first).map((name): NameTemplate => {
    if (['', '.', '..'].includes(name)) {
      throw new Fault(`${path} does not name a file for each value`, { hint: 'End it as in out/{region}.csv.' })
    }
    const parts = name.split(placeholder)
    const texts = parts.filter((_, at) => at % 2 === 0)
    // The mark that parts two values is escaped in the first, which cannot be done with one that escapes are made of.
    if (texts.slice(1, -1).some((text) => !/^[ !#$&-.;=@[\]^_]/.test(text))) {
      const hint = 'Put _, -, . or / straight after the first.'
      throw new Fault(`the values in ${name} would run together, so that two could share a file`, { hint })
    }
    return { texts, columns: parts.filter((_, at) => at % 2 === 1).map((column) => columns.indexOf(column)) }
  })
  return { base: [...all.slice(0, first), '.'].join('/'), rest: all.slice(first).join('/'), names }
}
