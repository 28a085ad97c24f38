import { StringDecoder } from 'node:string_decoder'
import { onDemand } from '../../../lib/data/on-demand.js'
import { Cursor } from './cursor.js'
import { damaged, MOST_HELD_BYTES, type Zip } from './zip.js'

export type Attributes = Record<string, string | undefined>

/** Names come without their prefix. Attributes are parsed only if they are asked for, and are still escaped. */
export interface XmlHandler {
  open(name: string, attributes: () => Attributes): void
  close?(name: string): void
  text?(text: string): void
  /** May take the XML through the next `end` tag itself, if that is usual enough. The parser then never sees it. */
  shortcut?: { end: string; take(cursor: Cursor): boolean }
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

/** The text between two tags. */
export const textOfXml = (xml: string): string => unescapeXml(xml.includes('\r') ? xml.replace(/\r\n?/g, '\n') : xml)

/** A workbook spells the characters that XML cannot hold as `_x000B_`. */
export const unescapeText = (text: string): string =>
  text.includes('_x') ? text.replace(/_x([\da-fA-F]{4})_/g, (_, hex) => String.fromCharCode(Number(`0x${hex}`))) : text

const withoutPrefix = (name: string) => name.slice(name.indexOf(':') + 1)

/** Hands XML to the parser, within the limits above. */
class Feed {
  /** What was last written ends with a tag that is surely one, and not inside a comment or the like. */
  isAfterTag = false
  private readonly parser = new (saxen().Parser)()
  private readonly decoder = new StringDecoder()
  private sinceTag = 0

  constructor(
    private readonly part: string,
    handler: XmlHandler,
  ) {
    const { parser } = this
    let depth = 0
    parser.on('openTag', (name, attributes) => {
      this.sinceTag = 0
      if (++depth > MOST_DEPTH) throw damaged(`${part} is nested over ${MOST_DEPTH} levels deep`)
      handler.open(withoutPrefix(name), attributes)
    })
    parser.on('closeTag', (name) => {
      this.sinceTag = 0
      depth--
      handler.close?.(withoutPrefix(name))
    })
    parser.on('text', (text) => handler.text?.(textOfXml(text)))
    parser.on('cdata', (text) => handler.text?.(text))
    parser.on('error', ({ message }) => {
      throw damaged(`${part} is not valid XML (${message})`)
    })
  }

  write(bytes: Buffer): void {
    const xml = this.decoder.write(bytes)
    this.sinceTag += xml.length
    this.parser.write(xml)
    if (this.sinceTag > LONGEST_WITHOUT_TAG) {
      throw damaged(`${this.part} has over ${LONGEST_WITHOUT_TAG} bytes between two tags`)
    }
    this.isAfterTag = this.sinceTag === 0 && !/<[!?]/.test(xml)
  }

  end(): void {
    this.parser.end()
  }
}

/** Gives the shortcut or the parser each element that ends in `xml`, and tells where the rest starts. */
function takeElements(xml: Buffer, feed: Feed, { end, take }: NonNullable<XmlHandler['shortcut']>): number {
  const cursor = new Cursor(xml)
  for (const last = xml.lastIndexOf(end); cursor.at <= last; ) {
    const start = cursor.at
    if (feed.isAfterTag && take(cursor)) continue
    cursor.at = xml.indexOf(end, start) + end.length
    feed.write(xml.subarray(start, cursor.at))
  }
  return cursor.at
}

/** Parses a part of a workbook, and pauses after each piece of it. */
export async function* parseInPieces(
  zip: Zip,
  part: string,
  handler: XmlHandler,
  mostBytes: number,
): AsyncGenerator<void> {
  const feed = new Feed(part, handler)
  let rest = Buffer.alloc(0)
  for await (const piece of zip.inflate(part, mostBytes)) {
    const xml = Buffer.concat([rest, piece])
    const taken = handler.shortcut ? takeElements(xml, feed, handler.shortcut) : 0
    if (taken === 0) {
      feed.write(xml)
      feed.isAfterTag = false
    }
    rest = xml.subarray(taken || xml.length)
    yield
  }
  feed.write(rest)
  feed.end()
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
