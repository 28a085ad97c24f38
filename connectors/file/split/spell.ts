// How values are spelled in a file's name. A restart adds to the files that it finds by these names, so they must
// stay the same in every release.

import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import type { SplitValues } from '../../../lib/component/split.js'
import type { NameTemplate } from './template.js'

/** File systems allow 255, and a rolled file's name is longer. */
const NAME_BYTES = 220
const DIGEST_LENGTH = 24

const unsafe = [
  /[\p{Cc}"%*/:<>?\\|~]/u,
  // These would hide a file or leave its folder, and Windows drops them.
  /^\.|[. ]$/,
  // Windows keeps these names for devices.
  /^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))./,
  // These would pass for a compressed file and for a rolled one.
  /\.(?=gz$)|(?<=\d{8})T(?=\d{9}Z)/,
]
const anyUnsafe = new RegExp(unsafe.map(({ source }) => source).join('|'), 'giu')

const escapeBytes = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex').toUpperCase().replace(/../g, '%$&')
const escapeText = (text: string) => escapeBytes(Buffer.from(text))

function escaped(value: Uint8Array | null, parting: string | undefined): string {
  if (value === null) return '%null'
  if (value.length === 0) return '%empty'
  const start = value.subarray(0, 4 * NAME_BYTES)
  if (!isUtf8(value)) return escapeBytes(start)
  const text = Buffer.from(start).toString().replace(anyUnsafe, escapeText)
  return parting ? text.replaceAll(parting, escapeText) : text
}

/** As much of `text` as fits, and a digest of the whole value. */
function withDigest(text: string, value: Uint8Array | null, room: number): string {
  const digest = createHash('sha256')
    .update(value ?? '')
    .digest('hex')
    .slice(0, DIGEST_LENGTH)
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, room - DIGEST_LENGTH - 1)))
  return `${text.slice(0, read)}~${digest}`
}

/** Other values never give the same name. With `digests`, not even in another letter case. */
export function spellName({ texts, columns }: NameTemplate, values: SplitValues, digests = false): string {
  const room = Math.floor((NAME_BYTES - Buffer.byteLength(texts.join(''))) / columns.length)
  const spelled = columns.map((column, at) => {
    const text = escaped(values[column], at < columns.length - 1 ? texts[at + 1][0] : undefined)
    return texts[at] + (digests || Buffer.byteLength(text) > room ? withDigest(text, values[column], room) : text)
  })
  return spelled.join('') + texts.at(-1)
}

/** The same for names that some file system would take for one. */
export const foldPath = (path: string): string =>
  path
    .normalize('NFD')
    .toLowerCase()
    .toUpperCase()
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFD')
