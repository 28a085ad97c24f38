import { posix } from 'node:path'
import { Fault } from '../../../lib/component/errors.js'
import { markup } from './cursor.js'
import { type Shows, shownBy } from './serial.js'
import { parse, RichText, textOfXml, unescapeText, unescapeXml } from './xml.js'
import type { Zip } from './zip.js'

export interface Sheet {
  name: string
  part: string
  hidden: boolean
}

export interface Workbook {
  zip: Zip
  /** In the order of their tabs, without those that are only a chart. */
  sheets: Sheet[]
  from1904: boolean
  /** By a cell's style number. */
  styles: Shows[]
  strings: string[]
}

/** The parts that one part refers to. */
async function relationsOf(zip: Zip, part: string) {
  const { dir, base } = posix.parse(part)
  const relations: { id?: string; kind: string; part: string }[] = []
  const list = posix.join(dir, '_rels', `${base}.rels`)
  if (!zip.has(list)) return relations
  await parse(zip, list, {
    open(name, attributes) {
      if (name !== 'Relationship') return
      const { Id: id, Type = '', Target = '' } = attributes()
      relations.push({ id, kind: posix.basename(Type), part: posix.resolve('/', dir, unescapeXml(Target)).slice(1) })
    },
  })
  return relations
}

async function readStyles(zip: Zip, part: string): Promise<Shows[]> {
  const codes = new Map<string | undefined, string>()
  const styles: Shows[] = []
  let inCellStyles = false
  await parse(zip, part, {
    open(name, attributes) {
      const { numFmtId, formatCode } = attributes()
      if (name === 'cellXfs') inCellStyles = true
      else if (name === 'numFmt' && formatCode) codes.set(numFmtId, unescapeXml(formatCode))
      else if (name === 'xf' && inCellStyles) styles.push(shownBy(Number(numFmtId), codes.get(numFmtId)))
    },
    close(name) {
      if (name === 'cellXfs') inCellStyles = false
    },
  })
  return styles
}

const [STRING, SPACED_STRING, STRING_END] = ['<si><t>', '<si><t xml:space="preserve">', '</t></si>'].map(markup)

async function readStrings(zip: Zip, part: string): Promise<string[]> {
  const strings: string[] = []
  const rich = new RichText()
  await parse(zip, part, {
    open: (name) => rich.open(name),
    text: (text) => rich.text(text),
    shortcut: {
      end: '</si>',
      take(cursor) {
        if (!cursor.skip(STRING) && !cursor.skip(SPACED_STRING)) return false
        const start = cursor.at
        cursor.skipText()
        const xml = cursor.xml.toString('utf8', start, cursor.at)
        if (!cursor.skip(STRING_END)) return false
        strings.push(unescapeText(textOfXml(xml)))
        return true
      },
    },
    close: (name) => (name === 'si' ? strings.push(unescapeText(rich.take())) : rich.close(name)),
  })
  return strings
}

/** A run opens a workbook for its columns, for its sample and for its rows, and need parse its text only once. */
export class LastStrings {
  private last?: { digest: string; strings: string[] }

  async of(zip: Zip, part: string): Promise<string[]> {
    const digest = zip.digestOf(part)
    const last = this.last?.digest === digest ? this.last : { digest, strings: await readStrings(zip, part) }
    this.last = last
    return last.strings
  }

  close(): void {
    this.last = undefined
  }
}

/** Reads all but the sheets' cells. */
export async function readWorkbook(zip: Zip, lastStrings = new LastStrings()): Promise<Workbook> {
  const main = (await relationsOf(zip, '')).find(({ kind }) => kind === 'officeDocument')?.part ?? 'xl/workbook.xml'
  if (!zip.has(main) || !main.endsWith('.xml')) {
    throw new Fault('it is a zip archive, but not an .xlsx workbook', { hint: 'Save an .ods or .xlsb file as .xlsx.' })
  }
  const relations = await relationsOf(zip, main)
  const sheets: Sheet[] = []
  let from1904 = false
  await parse(zip, main, {
    open(name, attributes) {
      if (name === 'workbookPr') from1904 ||= /^(1|true)$/.test(attributes().date1904 ?? '')
      if (name !== 'sheet') return
      const { name: title = '', state = 'visible', ...others } = attributes()
      const id = Object.entries(others).find(([key]) => key.endsWith(':id'))?.[1]
      const part = relations.find((each) => each.id === id && each.kind === 'worksheet')?.part
      if (part) sheets.push({ name: unescapeText(unescapeXml(title)), part, hidden: state !== 'visible' })
    },
  })
  if (sheets.length === 0) throw new Fault('it has no worksheet', { hint: 'Check that it is an .xlsx workbook.' })
  const partOf = (kind: string) => relations.find((each) => each.kind === kind && zip.has(each.part))?.part
  const [styles, strings] = [partOf('styles'), partOf('sharedStrings')]
  return {
    zip,
    sheets,
    from1904,
    styles: styles ? await readStyles(zip, styles) : [],
    strings: strings ? await lastStrings.of(zip, strings) : [],
  }
}
