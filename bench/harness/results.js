// The one table of results, which docs/speed.md holds, and the chart that is drawn from it.
import { readFileSync, writeFileSync } from 'node:fs'
import { chartOf } from './chart.js'

export const HEAD = '| Workload | Seconds | Peak MiB | Against the fastest peer | Others |\n|---|--:|--:|---|---|'

const page = new URL('../../docs/speed.md', import.meta.url)
const chart = new URL('../../docs/speed.svg', import.meta.url)

const rounded = (number) => (number >= 100 ? number.toFixed(0) : number.toPrecision(number < 1 ? 2 : 3))
const isOurs = ({ contender }) => contender.startsWith('Millrace')
const lineOf = (cells) => `| ${cells.join(' | ')} |`
const cellsOf = (line) =>
  line
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim())

/**
 * `timed` has `{ contender, seconds, peakMiB }` for each entrant. The first of ours is set against the peers. A race that
 * does not start with one of ours has no peers, and gives a line for each entrant.
 */
export function linesOf(name, timed) {
  const own = ({ seconds, peakMiB }) => [seconds ? rounded(seconds) : '', peakMiB?.toFixed(0) ?? '']
  if (!isOurs(timed[0])) return timed.map((each) => lineOf([`${name}: ${each.contender}`, ...own(each), '', '']))
  const [first, ...others] = timed
  const [fastest = '', ...slower] = others
    .filter((each) => !isOurs(each))
    .sort((a, b) => a.seconds - b.seconds)
    .map(({ contender, seconds }) => `${rounded(seconds / first.seconds)}x ${contender}`)
  const variants = others.filter(isOurs).map(({ contender, seconds }) => `${contender} ${rounded(seconds)} s`)
  return [lineOf([name, ...own(first), fastest, [...slower, ...variants].join('; ')])]
}

/** Puts lines in the page's table, each in place of that of its workload, and draws the chart again. */
export function save(lines) {
  const [before, rest] = readFileSync(page, 'utf8').split(`${HEAD}\n`)
  const [table] = /^(\|.*\n)*/.exec(rest)
  const all = [
    ...new Map([...table.split('\n').filter(Boolean), ...lines].map((line) => [cellsOf(line)[0], line])).values(),
  ]
  writeFileSync(page, `${before}${HEAD}\n${all.join('\n')}\n${rest.slice(table.length)}`)
  const bars = all.map(cellsOf).flatMap(([name, , , against]) => {
    const [, ratio, peer] = /^([\d.]+)x (.*)/.exec(against) ?? []
    return ratio ? { name, ratio: Number(ratio), peer } : []
  })
  writeFileSync(chart, chartOf(bars))
}
