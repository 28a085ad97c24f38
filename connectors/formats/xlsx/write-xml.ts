// The parts of a workbook with one sheet. Text is written inline, so that nothing need be kept from row to row.

import { numberFormats, type SheetCell } from './write-cells.js'

export const SHEET_PART = 'xl/worksheets/sheet1.xml'
export const SHEET_END = '</sheetData></worksheet>'

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
const SCHEMAS = 'http://schemas.openxmlformats.org'
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`
const FIRST_OWN_FORMAT = 163
const [NARROWEST, WIDEST] = [8, 60]

/** Markup, what XML cannot hold or would change, and the start of what a reader would take for an escape. */
const needsEscape = /[&<>"]|(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]|_(?=x[\da-fA-F]{4})/gu
const isPlain = /^(?! )[^&<>"_\p{Cc}\ud800-\uffff]*(?<! )$/u
const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\r': '&#13;' }

const escaped = (text: string) =>
  text.replace(
    needsEscape,
    (mark) => entities[mark] ?? `_x${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  )

function cellXml(cell: NonNullable<SheetCell>): string {
  if (typeof cell === 'boolean') return `" t="b"><v>${Number(cell)}</v></c>`
  if (typeof cell === 'object') return `${cell.style ? `" s="${cell.style}` : ''}"><v>${cell.value}</v></c>`
  const text = isPlain.test(cell) ? `<t>${cell}` : `<t xml:space="preserve">${escaped(cell)}`
  return `" t="inlineStr"><is>${text}</t></is></c>`
}

/** A row of nulls starts with an empty string, or it would be taken for a gap. */
export function rowXml(cells: SheetCell[], row: number, letters: string[]): string {
  const number = String(row)
  let xml = `<row r="${number}">`
  for (let column = 0; column < cells.length; column++) {
    const cell = column === 0 && cells.every((each) => each === null) ? '' : cells[column]
    if (cell !== null) xml += `<c r="${letters[column]}${number}${cellXml(cell)}`
  }
  return `${xml}</row>`
}

function lengthShown(cell: SheetCell): number {
  if (cell === null || typeof cell !== 'object') return String(cell).length
  const format = numberFormats[cell.style]
  return format.length + (format.startsWith('0') ? String(Math.trunc(cell.value)).length : 0)
}

/** Columns are made wide enough for `rows`, as a number or a date in too narrow a one shows as ####. */
export function sheetStart(rows: SheetCell[][]): string {
  const columns = (rows[0] ?? []).map((_, column) => {
    const width = Math.min(Math.max(NARROWEST, ...rows.map((row) => lengthShown(row[column]))) + 2, WIDEST)
    return `<col min="${column + 1}" max="${column + 1}" width="${width}" customWidth="1"/>`
  })
  return `${DECLARATION}<worksheet ${MAIN}>${columns.length > 0 ? `<cols>${columns.join('')}</cols>` : ''}<sheetData>`
}

function relations(...targets: [kind: string, target: string][]): string {
  const each = targets.map(
    ([kind, target], i) => `<Relationship Id="rId${i + 1}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  )
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join('')}</Relationships>`
}

function contentTypes(): string {
  const part = (name: string, kind: string) =>
    `<Override PartName="/${name}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`
  return [
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    part('xl/workbook.xml', 'sheet.main'),
    part('xl/styles.xml', 'styles'),
    part(SHEET_PART, 'worksheet'),
    '</Types>',
  ].join('')
}

function styles(): string {
  const list = (name: string, items: string[]) => `<${name} count="${items.length}">${items.join('')}</${name}>`
  const idOf = (style: number) => (style === 0 ? 0 : FIRST_OWN_FORMAT + style)
  const codes = numberFormats.map((code, style) => `<numFmt numFmtId="${idOf(style)}" formatCode="${code}"/>`)
  const xf = (style: number) => `<xf numFmtId="${idOf(style)}" fontId="0" fillId="0" borderId="0"`
  const cells = numberFormats.map((_, style) => `${xf(style)} xfId="0" applyNumberFormat="1"/>`)
  // Excel expects these two fills to come first.
  const fills = ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`)
  return [
    `<styleSheet ${MAIN}>`,
    list('numFmts', codes.slice(1)),
    list('fonts', ['<font><sz val="11"/><name val="Calibri"/></font>']),
    list('fills', fills),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', [`${xf(0)}/>`]),
    list('cellXfs', cells),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    '</styleSheet>',
  ].join('')
}

/** All but the sheet itself. */
export function otherParts(sheet: string): [name: string, xml: string][] {
  const sheets = `<sheets><sheet name="${escaped(sheet)}" sheetId="1" r:id="rId1"/></sheets>`
  return Object.entries({
    '[Content_Types].xml': contentTypes(),
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONS}">${sheets}</workbook>`,
    'xl/_rels/workbook.xml.rels': relations(['worksheet', 'worksheets/sheet1.xml'], ['styles', 'styles.xml']),
    'xl/styles.xml': styles(),
  }).map(([name, xml]) => [name, DECLARATION + xml])
}
