// Workbooks spelled by hand, for what the libraries cannot write.
import { ZipWriter } from '../../../dist/connectors/formats/xlsx/zip-writer.js'

export function zipOf(parts) {
  const zip = new ZipWriter()
  const pieces = Object.entries(parts).flatMap(([name, xml]) => [zip.startPart(name), zip.endPart(xml)])
  return Buffer.concat([...pieces, zip.end()])
}

/** A cell is a string, a number, null, or `[attributes, content]`. A row may be null. */
export function rowsXml(rows) {
  const partsOf = (cell) => {
    if (Array.isArray(cell)) return cell
    return typeof cell === 'string' ? ['t="inlineStr"', `<is><t>${cell}</t></is>`] : ['t="n"', `<v>${cell}</v>`]
  }
  const cellXml = (cell, column, row) =>
    cell === null ? '' : `<c r="${String.fromCharCode(65 + column)}${row}" ${partsOf(cell).join('>')}</c>`
  return rows
    .map((cells, i) =>
      cells ? `<row r="${i + 1}">${cells.map((cell, c) => cellXml(cell, c, i + 1)).join('')}</row>` : '',
    )
    .join('')
}

/** Each sheet is its rows, or their XML. Style `i + 1` has `formats[i]`, a code or the number of a built-in one. */
export function workbookOf(sheets, { formats = [], properties = '', hidden = [], strings = '' } = {}) {
  const names = Object.keys(sheets)
  const relation = (id, kind, target) => `<Relationship Id="${id}" Type="http://x/${kind}" Target="${target}"/>`
  const tabs = names.map(
    (name, i) => `<sheet name="${name}" r:id="s${i}"${hidden.includes(name) ? ' state="hidden"' : ''}/>`,
  )
  const codes = formats.map((code, i) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + i}" formatCode='${code}'/>` : '',
  )
  const styles = formats.map((code, i) => `<xf numFmtId="${typeof code === 'string' ? 164 + i : code}"/>`)
  const sheetXml = (rows) =>
    `<worksheet><sheetData>${typeof rows === 'string' ? rows : rowsXml(rows)}</sheetData></worksheet>`
  return zipOf({
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/><sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${[
      ...names.map((_, i) => relation(`s${i}`, 'worksheet', `/xl/${i}.xml`)),
      relation('a', 'styles', 'styles.xml'),
      relation('b', 'sharedStrings', 'strings.xml'),
    ].join('')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(names.map((name, i) => [`xl/${i}.xml`, sheetXml(sheets[name])])),
  })
}
