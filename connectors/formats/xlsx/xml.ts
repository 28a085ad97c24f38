import { StringDecoder } from 'node:string_decoder'
import { onDemand } from '../../../lib/data/on-demand.js'
import { damaged, MOST_HELD_BYTES, type Zip } from './zip.js'

export type Attributes = Record<string, string | undefined>

/** Names come without their prefix. Attributes are parsed only if they are asked for, and are still escaped. */
export interface XmlHandler {
  open(name: string, attributes: () => Attributes): void
  close?(name: string): void
  text?(text: string): void
  /** May take the XML up to the next `end` tag itself, if that is usual enough. The parser then never sees it. */
  shortcut?: { end: string; take(xml: string): boolean }
}

interface SaxParser {
  on(event: 'openTag', listener: (name: string, attributes: () => Attributes) => void): void
  on(event: 'closeTag' | 'text' | 'cdata', listener: (text: string) => void): void
  on(event: 'error', listener: (error: Error) => void): void
  write(xml: string): void
  end(): void
}

const saxen = onDemand<{ Parser: new () => SaxParser }>('saxen')

/** No cell needs a tenth of this, and the parser would read an unfinished run of text again for every piece. */
const LONGEST_WITHOUT_TAG = 4 << 20
const MOST_DEPTH = 100

const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }

/** The parser's own decoding breaks characters past U+FFFF. */
export function unescapeXml(text: string): string {
  if (!text.includes('&')) return text
  return text.replace(/&(?:#(\d{1,7}|x[\da-fA-F]{1,6})|(amp|lt|gt|quot|apos));/g, (whole, digits, name) => {
    const code = Number(`0${digits}`)
    return name ? entities[name] : code <= 0x10ffff ? String.fromCodePoint(code) : whole
  })
}

/** A workbook spells the characters that XML cannot hold as `_x000B_`. */
export const unescapeText = (text: string): string =>
  text.includes('_x') ? text.replace(/_x([\da-fA-F]{4})_/g, (_, hex) => String.fromCharCode(Number(`0x${hex}`))) : text

const withoutPrefix = (name: string) => name.slice(name.indexOf(':') + 1)

/** Parses a part of a workbook, and pauses after each piece of it. */
export async function* parseInPieces(
  zip: Zip,
  part: string,
  handler: XmlHandler,
  mostBytes: number,
): AsyncGenerator<void> {
  const parser = new (saxen().Parser)()
  let [sinceTag, depth] = [0, 0]
  parser.on('openTag', (name, attributes) => {
    sinceTag = 0
    if (++depth > MOST_DEPTH) throw damaged(`${part} is nested over ${MOST_DEPTH} levels deep`)
    handler.open(withoutPrefix(name), attributes)
  })
  parser.on('closeTag', (name) => {
    sinceTag = 0
    depth--
    handler.close?.(withoutPrefix(name))
  })
  parser.on('text', (text) => handler.text?.(unescapeXml(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text)))
  parser.on('cdata', (text) => handler.text?.(text))
  parser.on('error', ({ message }) => {
    throw damaged(`${part} is not valid XML (${message})`)
  })
  function write(xml: string): void {
    sinceTag += xml.length
    parser.write(xml)
    if (sinceTag > LONGEST_WITHOUT_TAG) throw damaged(`${part} has over ${LONGEST_WITHOUT_TAG} bytes between two tags`)
  }

  const decoder = new StringDecoder()
  const { shortcut } = handler
  let [rest, isAfterEnd] = ['', false]
  for await (const piece of zip.inflate(part, mostBytes)) {
    const parts = shortcut ? (rest + decoder.write(piece)).split(shortcut.end) : [decoder.write(piece)]
    rest = parts.pop() as string
    for (const xml of parts) {
      if (isAfterEnd && shortcut?.take(xml)) continue
      write(xml + shortcut?.end)
      // The end may have been inside a comment or the like.
      isAfterEnd = sinceTag === 0 && !/<[!?]/.test(xml)
    }
    if (parts.length === 0) {
      write(rest)
      ;[rest, isAfterEnd] = ['', false]
    }
    yield
  }
  write(rest)
  parser.end()
  yield
}

export async function parse(zip: Zip, part: string, handler: XmlHandler): Promise<void> {
  for await (const _ of parseInPieces(zip, part, handler, MOST_HELD_BYTES));
}

/** Gathers a string from its runs, and leaves out its phonetic guide. */
export class RichText implements XmlHandler {
  private gathered = ''
  private inText = false
  private inGuide = false

  open(name: string): void {
    if (name === 't') this.inText = !this.inGuide
    else if (name === 'rPh') this.inGuide = true
  }

  close(name: string): void {
    if (name === 't') this.inText = false
    else if (name === 'rPh') this.inGuide = false
  }

  text(text: string): void {
    if (this.inText) this.gathered += text
  }

  /** It is still to go through `unescapeText`. */
  take(): string {
    const text = this.gathered
    this.gathered = ''
    return text
  }
}
