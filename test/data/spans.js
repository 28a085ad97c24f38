// Undecoded columns built by hand, so that these tests depend on no reader.

function spansOf(sources, traits) {
  const bounds = [-1]
  for (const source of sources) bounds.push(bounds.at(-1) + Buffer.byteLength(source) + 1)
  const bytes = Buffer.from(sources.join(','))
  const layout = { bytes, bounds: Int32Array.from(bounds), stride: 1, offset: 0, delimiter: 0x2c }
  return { kind: 'spans', ...layout, nulls: undefined, notation: undefined, ...traits }
}

/** CSV cells. A null stands for a cell that a null marker matched. */
export function csvSpans(texts, { quoteAll = false, ...traits } = {}) {
  const source = (text) => (quoteAll || /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)
  const nulls = texts.includes(null) ? Uint8Array.from(texts, (text) => text === null) : undefined
  return spansOf(
    texts.map((text) => source(text ?? 'NA')),
    { type: 'untyped', syntax: 'csv', nulls, ...traits },
  )
}

/** JSON cells. `undefined` stands for a field that its record lacks. */
export const jsonSpans = (values) =>
  spansOf(
    values.map((value) => JSON.stringify(value) ?? ''),
    { type: 'json', syntax: 'json' },
  )
