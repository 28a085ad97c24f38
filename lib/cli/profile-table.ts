import { styleText } from 'node:util'
import type { ColumnProfile, Figure, Profile } from '../data/profile.js'
import { table } from './table.js'

const BARS = '▁▂▃▄▅▆▇█'
const LONGEST_NAME = 24
/** A timestamp fits in the first. The others are for narrow terminals. */
const VALUE_WIDTHS = [20, 14, 10]
/** Less room than this is of no use to the commonest values. */
const SHORTEST_LIST = 14
const WIDTH_OF_A_FILE = 160

const headings = ['column', 'type', 'nulls', 'distinct', 'min', 'max', 'average', 'histogram']
const rightAligned = [2, 3, 6]

const grouped = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ',')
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
function barsOf({ histogram, commonest }: ColumnProfile): string {
  const counts = (histogram ?? commonest.filter(({ count }) => count > 1)).map(({ count }) => count)
  const most = Math.max(...counts)
  return counts.map((count) => (count === 0 ? ' ' : BARS[Math.ceil((BARS.length * count) / most) - 1])).join('')
}

function cellsOf(column: ColumnProfile, rows: number, width: number): string[] {
  const { name, type, nullCount, distinctCount, distinctIsEstimate, min, max, average, misfitCount } = column
  const rounded = average === null ? null : Math.abs(average) < 1e5 ? +average.toPrecision(5) : Math.round(average)
  return [
    shortened(name, Math.min(LONGEST_NAME, 2 * width)),
    misfitCount > 0 ? `${type}*` : type,
    nullCount > 0 ? percentage(nullCount, rows) : '',
    `${distinctIsEstimate ? '~' : ''}${grouped(distinctCount)}`,
    ...[min, max, rounded].map((figure) => shortened(figure, width)),
    barsOf(column),
  ]
}

/** As many as fit. */
function commonestOf({ commonest, count }: ColumnProfile, width: number): string {
  const items = commonest
    .filter((each) => each.count > 1)
    .map((each) => `${shortened(each.value, Math.min(VALUE_WIDTHS[0], width - 5))} ${percentage(each.count, count)}`)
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

/** The widest form of the figures that fits: first values are cut short, and then the averages go. */
function figuresWithin({ rows, columns }: Profile, width: number): string[][] {
  const forms = VALUE_WIDTHS.map((most) => [headings, ...columns.map((column) => cellsOf(column, rows, most))])
  const roomy = forms.find((form) => widthOf(form) + 2 + SHORTEST_LIST <= width)
  const narrowest = forms[forms.length - 1].map((cells) => cells.toSpliced(headings.indexOf('average'), 1))
  return roomy ?? forms.find((form) => widthOf(form) <= width) ?? narrowest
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
