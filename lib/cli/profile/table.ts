import { styleText } from 'node:util'
import type { ColumnProfile, Figure, Profile } from '../../data/profile.js'
import { grouped, table } from '../table.js'

const BARS = '▁▂▃▄▅▆▇█'
const LONGEST_NAME = 24
/** In which a timestamp fits. */
const LONGEST_VALUE = 20
/** Ways to show the figures, from the widest terminal to the narrowest. */
const styles = [
  { valueWidth: LONGEST_VALUE, binsInABar: 1, showsAverage: true },
  { valueWidth: 14, binsInABar: 1, showsAverage: true },
  { valueWidth: 10, binsInABar: 1, showsAverage: true },
  { valueWidth: 10, binsInABar: 2, showsAverage: true },
  { valueWidth: 10, binsInABar: 2, showsAverage: false },
]
type Style = (typeof styles)[number]
/** Less room than this is of no use to the commonest values. */
const SHORTEST_LIST = 14
const WIDTH_OF_A_FILE = 160

const headings = ['column', 'type', 'nulls', 'distinct', 'min', 'max', 'average', 'histogram']
const rightAligned = [2, 3, 6]

const counted = (count: number, noun: string) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`

/** Control characters in the data must not reach the terminal. */
function shortened(value: Figure | null, width: number): string {
  const characters = [...String(value ?? '').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '·')]
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : characters.join('')
}

/** Rounding never makes some look like none, or like all. */
function percentage(part: number, whole: number): string {
  const share = (100 * part) / whole
  if (part === whole) return '100%'
  return share < 1 ? '<1%' : share > 99 ? '>99%' : `${Math.round(share)}%`
}

/** A column with no range shows its commonest values, unless nothing is common. */
function barsOf({ histogram, commonest }: ColumnProfile, binsInABar: number): string {
  const counts = histogram ? [] : commonest.map(({ count }) => count).filter((count) => count > 1)
  for (const [bin, { count }] of histogram?.entries() ?? []) {
    const bar = Math.floor(bin / binsInABar)
    counts[bar] = (counts[bar] ?? 0) + count
  }
  const most = Math.max(...counts)
  return counts.map((count) => (count === 0 ? ' ' : BARS[Math.ceil((BARS.length * count) / most) - 1])).join('')
}

function cellsOf(column: ColumnProfile, rows: number, { valueWidth, binsInABar }: Style): string[] {
  const { name, type, nullCount, distinctCount, distinctIsEstimate, min, max, average, misfitCount } = column
  const rounded = average === null ? null : Math.abs(average) < 1e5 ? +average.toPrecision(5) : Math.round(average)
  return [
    shortened(name, Math.min(LONGEST_NAME, Math.ceil(1.5 * valueWidth))),
    misfitCount > 0 ? `${type}*` : type,
    nullCount > 0 ? percentage(nullCount, rows) : '',
    `${distinctIsEstimate ? '~' : ''}${grouped(distinctCount)}`,
    ...[min, max, rounded].map((figure) => shortened(figure, valueWidth)),
    barsOf(column, binsInABar),
  ]
}

/** As many as fit. */
function commonestOf({ commonest, count }: ColumnProfile, width: number): string {
  const items = commonest
    .filter((each) => each.count > 1)
    .map((each) => `${shortened(each.value, Math.min(LONGEST_VALUE, width - 5))} ${percentage(each.count, count)}`)
  while (items.join(', ').length > width) items.pop()
  return items.join(', ')
}

function remarksOn({ name, type, misfitCount, misfitExample, note }: ColumnProfile): string[] {
  const column = shortened(name, LONGEST_NAME)
  if (note) return [`${column} is text: ${note}.`]
  if (misfitCount === 0) return []
  const example = misfitExample === undefined ? '' : `, such as "${shortened(misfitExample, LONGEST_NAME)}"`
  return [`* ${column} has ${counted(misfitCount, 'value')} not of type ${type}${example}.`]
}

const widthOf = (rows: string[][]) =>
  rows[0].reduce((sum, _, at) => sum + 2 + Math.max(...rows.map((cells) => cells[at].length)), -2)

/** The widest form of the figures that leaves room for the commonest values, or else that fits at all. */
function figuresWithin({ rows, columns }: Profile, width: number): string[][] {
  const forms = styles.map((style) =>
    [headings, ...columns.map((column) => cellsOf(column, rows, style))].map((cells) =>
      cells.filter((_, at) => style.showsAverage || headings[at] !== 'average'),
    ),
  )
  const roomy = forms.slice(0, -1).find((form) => widthOf(form) + 2 + SHORTEST_LIST <= width)
  return roomy ?? forms.find((form) => widthOf(form) <= width) ?? forms[forms.length - 1]
}

export function profileTable(profile: Profile, width = WIDTH_OF_A_FILE): string {
  const { rows, columns } = profile
  const figures = figuresWithin(profile, width)
  const room = width - widthOf(figures) - 2
  const lists = ['commonest', ...columns.map((column) => commonestOf(column, Math.max(room, SHORTEST_LIST)))]
  const cells = room < SHORTEST_LIST ? figures : figures.map((row, at) => [...row, lists[at]])
  const aligned = rightAligned.filter((at) => figures[0][at] === headings[at])
  const [heading, ...lines] = table(cells, aligned).split('\n')
  const dim = (text: string) => styleText('dim', text, { stream: process.stdout })
  const total = `${counted(rows, 'row')}, ${counted(columns.length, 'column')}`
  return [dim(heading), ...lines, '', ...columns.flatMap(remarksOn), dim(total)].join('\n')
}
