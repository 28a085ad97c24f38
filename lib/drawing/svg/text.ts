import { printable } from '../chart.js'

export interface Font {
  size: number
  /** The usual width of a character, as a part of the size. The reader's font is not known, so this errs on the wide side. */
  aspect: number
  attributes: string
}

export const fonts = {
  verb: { size: 11, aspect: 0.7, attributes: 'font-weight="600"' },
  name: { size: 13, aspect: 0.7, attributes: 'font-weight="600"' },
  detail: { size: 12, aspect: 0.61, attributes: 'font-family="ui-monospace, Menlo, Consolas, monospace"' },
  note: { size: 11, aspect: 0.62, attributes: 'font-weight="400"' },
} satisfies Record<string, Font>

const isWide = /[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff00-\uff60\p{Emoji_Presentation}]/gu

export const widthOf = (text: string, { size, aspect }: Font): number =>
  Math.ceil(size * aspect * (Array.from(text).length + (text.match(isWide)?.length ?? 0)))

/** Breaks after a space where it can, else after a slash, else anywhere. The last line ends in `…` if text is left. */
export function wrapped(text: string, font: Font, width: number, mostLines: number): string[] {
  const lines: string[] = []
  let rest = printable(text).trim()
  while (widthOf(rest, font) > width) {
    let fitting = ''
    for (const character of rest) {
      if (widthOf(`${fitting}${character}…`, font) > width) break
      fitting += character
    }
    if (lines.length === mostLines - 1) return [...lines, `${fitting}…`]
    const line = (/^.{8,} /.exec(fitting) ?? /^.{8,}\//.exec(fitting))?.[0] ?? fitting
    lines.push(line.trimEnd())
    rest = rest.slice(line.length).trimStart()
  }
  return rest ? [...lines, rest] : lines
}

export const escaped = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)
