import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { flow } from 'millrace'
import { textOf } from '../../data/property.js'

/** Chunks shorter than a record, about as long as one, and long; with and without workers. */
export const settings = [{ chunkBytes: 16, threads: 1 }, { chunkBytes: 100, threads: 2 }, {}]

/** Runs a flow from one file to another, and gives the output and the error rows. */
export async function convert(space, [name, content], output, { shape = (rows) => rows, options, run } = {}) {
  const errors = []
  const rows = flow({ errors: async (failed) => void errors.push(...failed) }).from(space.write(name, content), options)
  await shape(rows).to(space.path(output)).run(run)
  return { text: readFileSync(space.path(output), 'utf8'), errors }
}

const stringPieces = [
  'a',
  'B',
  ' ',
  'é',
  '€',
  '😀',
  '\\"',
  '\\\\',
  '\\n',
  '\\u0061',
  '\\ud800',
  '\\/',
  '{',
  '}',
  ',',
  ':',
  '\x7f',
]
const string = textOf(stringPieces, 12).map((content) => `"${content}"`)
const key = fc.oneof(
  fc.constantFrom('"a"', '"b"', '"A"', '"\\u0061"', '""', '"__proto__"', '"a longer key"'),
  // Once it has met a key with a backslash, the JSON.parse of Node 24 can misread escaped keys, and it is the oracle.
  string.filter((text) => !text.includes('\\\\')),
)
export const scalar = fc.oneof(
  string,
  fc.constantFrom('true', 'false', 'null', '0', '-0', '12', '1.50', '-0.5e-3', '1E+2', '1e400'),
)

/** The source of JSON objects, with repeated and escaped keys, and with `spaces` between tokens. */
export function objectTexts(spaces = [' ', '\t']) {
  const space = fc.oneof({ arbitrary: fc.constant(''), weight: 5 }, textOf(spaces, 2))
  const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''))
  const list = (open, item, close) =>
    fc.tuple(fc.array(item, { maxLength: 4 }), space).map(([items, gap]) => `${open}${items}${gap}${close}`)
  return fc.letrec((tie) => ({
    value: joined(space, fc.oneof({ maxDepth: 2 }, scalar, scalar, tie('object'), list('[', tie('value'), ']')), space),
    object: list('{', joined(space, key, space, fc.constant(':'), tie('value')), '}'),
  })).object
}

const strayBytes = [...Buffer.from('{}[]",:\\ue0-+.1tn \r\0\x1f'), 0x80, 0xa0, 0xc0, 0xc3, 0xe0, 0xed, 0xf0, 0xf4, 0xff]
const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 1, 1000), fc.array(fc.constantFrom(...strayBytes), { maxLength: 1 }))

/** The bytes of some texts, often with one or two taken out, put in or changed, or with the end cut off. */
export const damaged = (texts) =>
  fc.tuple(texts, fc.array(edit, { maxLength: 2 })).map(([text, edits]) => {
    const bytes = [...Buffer.from(text)]
    for (const [place, removed, added] of edits) bytes.splice(place % (bytes.length + 1), removed, ...added)
    return Buffer.from(bytes)
  })

/** What `JSON.parse` makes of some bytes, or `undefined` if they are not JSON in UTF-8. */
export function parsed(bytes) {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes))
  } catch {
    return undefined
  }
}

export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)

export const linesOf = (text) => text.split('\n').slice(0, -1)
