const ROW = 18
const TOP = 48
const WIDTH = 1000
/** Where a ratio of 1 stands, and how far a doubling goes. */
const EVEN = 560
const DOUBLING = 56
const TICKS = [0.25, 0.5, 1, 2, 4, 8, 16]

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
const placeOf = (ratio) => Math.round(EVEN + DOUBLING * Math.log2(Math.min(Math.max(ratio, TICKS[0]), TICKS.at(-1))))
const colourOf = (ratio) => (ratio >= 2 ? '#1f7a5a' : ratio >= 1 ? '#7fb8a4' : '#c8553d')

function barOf({ name, ratio, peer }, index) {
  const [x, y] = [placeOf(ratio), TOP + ROW * index]
  return `<text x="${placeOf(TICKS[0]) - 8}" y="${y + 11}" text-anchor="end">${escaped(name)}</text>
<rect x="${Math.min(x, EVEN)}" y="${y + 1}" width="${Math.abs(x - EVEN)}" height="13" fill="${colourOf(ratio)}"/>
<text x="${Math.max(x, EVEN) + 6}" y="${y + 11}">${ratio}x <tspan fill="#667">${escaped(peer)}</tspan></text>`
}

/** Bars of `{ name, ratio, peer }`, best first, on a scale of doublings. */
export function chartOf(bars) {
  const height = TOP + ROW * bars.length + 10
  const ticks = TICKS.map((ratio) => {
    const x = placeOf(ratio)
    return `<path d="M${x} ${TOP - 4}V${height - 8}" stroke="${ratio === 1 ? '#667' : '#e3e5e8'}"/>
<text x="${x}" y="${TOP - 9}" text-anchor="middle" fill="#667">${ratio}x</text>`
  })
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="11">
<title>How many times as fast as the fastest peer</title>
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="${EVEN}" y="18" text-anchor="middle" font-size="13">How many times as fast as the fastest peer</text>
${[...ticks, ...bars.toSorted((a, b) => b.ratio - a.ratio).map(barOf)].join('\n')}
</svg>
`
}
