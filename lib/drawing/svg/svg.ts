import { type Box, type Chart, type Line, type Point, shortened } from '../chart.js'
import { colours, FAINT_INK, INK, LINE, PAPER } from '../palette.js'
import { type Area, around, boundsOf, type Route, type Size } from './geometry.js'
import { layered } from './layered.js'
import { positioned } from './positioned.js'
import { escaped, type Font, fonts, widthOf, wrapped } from './text.js'

/** Some SVG, drawn from its own top left corner. */
interface Picture extends Size {
  markup: string
}

const MARGIN = 16
const PADDING = { x: 12, y: 9 }
const LEADING = 17
const [NARROWEST_BOX, WIDEST_TEXT] = [128, 240]
const ARROW = { length: 8, halfWidth: 4 }
const LONGEST_TOOLTIP = 300

const rounded = (value: number) => Math.round(10 * value) / 10
const spelled = ({ x, y }: Point) => `${rounded(x)} ${rounded(y)}`
const moved = (to: Point, markup: string) => `<g transform="translate(${spelled(to)})">${markup}</g>`

const textMarkup = (text: string, { x, y }: Point, { size, attributes }: Font, colour: string) =>
  `<text x="${x}" y="${y}" font-size="${size}" ${attributes} fill="${colour}">${escaped(text)}</text>`

function rowsOf({ kind, verb, name = '', detail, notes }: Box) {
  const rows = (text: string, font: Font, colour: string, mostLines: number) =>
    wrapped(text, font, WIDEST_TEXT, mostLines).map((line) => ({ line, font, colour }))
  return [
    ...rows(verb, fonts.verb, colours[kind].stroke, 1),
    ...rows(name, fonts.name, INK, 2),
    ...rows(detail, fonts.detail, INK, 3),
    ...notes.flatMap((note) => rows(note, fonts.note, FAINT_INK, 2)),
  ]
}

function boxPicture(box: Box): Picture {
  const rows = rowsOf(box)
  const inside = box.inside && chartPicture(box.inside)
  const textWidth = Math.max(...rows.map(({ line, font }) => widthOf(line, font)))
  const textHeight = PADDING.y + LEADING * rows.length
  const width = Math.max(NARROWEST_BOX, textWidth + 2 * PADDING.x, inside?.width ?? 0)
  const height = textHeight + (inside?.height ?? PADDING.y)
  const { fill, stroke } = colours[box.kind]
  const tooltip = [box.name, `${box.verb} ${shortened(box.detail, LONGEST_TOOLTIP)}`.trim()].filter(Boolean).join(': ')
  const parts = [
    `<title>${escaped(tooltip)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${fill}" stroke="${stroke}"/>`,
    ...rows.map(({ line, font, colour }, row) =>
      textMarkup(line, { x: PADDING.x, y: PADDING.y + LEADING * row + 13 }, font, colour),
    ),
    inside ? moved({ x: (width - inside.width) / 2 - inside.x, y: textHeight - inside.y }, inside.markup) : '',
  ]
  return { width, height, markup: parts.join('') }
}

/** It has paper of its own, since the page may be dark. */
function labelPicture({ words }: Line): Picture {
  if (words.length === 0) return { width: 0, height: 0, markup: '' }
  const rows = words.flatMap((word) => wrapped(word, fonts.note, WIDEST_TEXT, 1))
  const width = Math.max(...rows.map((row) => widthOf(row, fonts.note))) + 12
  const height = 14 * rows.length + 6
  const paper = `<rect width="${width}" height="${height}" rx="5" fill="${PAPER}" stroke="${LINE}" stroke-opacity="0.4"/>`
  const texts = rows.map((row, at) => textMarkup(row, { x: width / 2, y: 14 * (at + 1) }, fonts.note, FAINT_INK))
  return { width, height, markup: `${paper}<g text-anchor="middle">${texts.join('')}</g>` }
}

function lineMarkup({ dashed }: Line, { points, axis }: Route): string {
  const across = axis === 'x' ? 'y' : 'x'
  const tip = points.at(-1) as Point
  const direction = Math.sign(tip[axis] - points[0][axis])
  const base = { ...tip, [axis]: tip[axis] - direction * ARROW.length }
  const stops = [...points.filter((point) => Math.abs(point[axis] - tip[axis]) > ARROW.length), base]
  const curves = stops.slice(1).map((to, index) => {
    const halfway = { [axis]: (stops[index][axis] + to[axis]) / 2 }
    return `C${[{ ...stops[index], ...halfway }, { ...to, ...halfway }, to].map(spelled).join(' ')}`
  })
  const barbs = [-1, 1].map((side) => ({ ...base, [across]: base[across] + side * ARROW.halfWidth }))
  const stroke = `fill="none" stroke="${LINE}" stroke-width="1.5"${dashed ? ' stroke-dasharray="5 4"' : ''}`
  const arrow = `<path d="M${[tip, ...barbs].map(spelled).join('L')}z" fill="${LINE}"/>`
  return `<path d="M${spelled(stops[0])}${curves.join('')}" ${stroke}/>${arrow}`
}

/** The area has a margin around all that is drawn. */
function chartPicture(chart: Chart): Picture & Area {
  const boxes = chart.boxes.map(boxPicture)
  const labels = chart.lines.map(labelPicture)
  const hasPositions = chart.boxes.some(({ position }) => position)
  const { areas, routes } = hasPositions ? positioned(chart, boxes) : layered(boxes, chart.lines, labels)
  const labelAreas = routes.map(({ label }, index) => around(label, labels[index]))
  const bends = routes.flatMap(({ points }) => points.map((point) => ({ ...point, width: 0, height: 0 })))
  const { x, y, width, height } = boundsOf([...areas, ...labelAreas, ...bends])
  const parts = [
    ...chart.lines.map((line, index) => lineMarkup(line, routes[index])),
    ...boxes.map(({ markup }, index) => moved(areas[index], markup)),
    ...labels.flatMap(({ markup }, index) => (markup ? moved(labelAreas[index], markup) : [])),
  ]
  const markup = `\n${parts.join('\n')}\n`
  return { x: x - MARGIN, y: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN, markup }
}

export function svg(chart: Chart): string {
  const { width, height, markup, ...corner } = chartPicture(chart)
  const frame = `width="${width}" height="${height}" viewBox="${spelled(corner)} ${width} ${height}"`
  const title = `<title>${escaped(chart.name ?? 'A Millrace job')}</title>`
  return `<svg xmlns="http://www.w3.org/2000/svg" ${frame} role="img" font-family="system-ui, sans-serif">${title}${markup}</svg>`
}
