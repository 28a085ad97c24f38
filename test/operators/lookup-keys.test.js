import { flow } from 'millrace'
import t from 'tap'
import { failureOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const { write } = workspace(t)
let files = 0

/** A value that the reference has and one that it lacks: as text in an odd spelling, in JavaScript, and as a type. */
const kinds = {
  date: { texts: ['31/01/2024', '01/02/2024'], values: [new Date('2024-01-31'), new Date('2024-02-01')] },
  timestamp: {
    texts: ['2024-01-31 12:30+02:00', '2024-01-31 12:30'],
    values: [new Date('2024-01-31T10:30Z'), new Date('2024-01-31T12:30Z')],
  },
  int: { texts: ['007', '70'], values: [7, 70] },
  decimal: { texts: ['2.50', '25'], values: [2.5, 25] },
  bool: { texts: ['TRUE', '0'], values: [true, false] },
}

const saved = (extension, text) => write(`${files++}.${extension}`, text)
const csv = (cells, extra) => saved('csv', `k,${extra}\n${cells.map((cell) => `${cell},x\n`).join('')}`)
const objects = (cells, extra) => cells.map((k) => ({ k, [extra]: 'x' }))
const jsonl = (cells, extra) =>
  saved(
    'jsonl',
    objects(cells, extra)
      .map((row) => `${JSON.stringify(row)}\n`)
      .join(''),
  )

/** Each way to hold the first `count` values of a kind, as a location and its options. */
function sidesOf(type, count, extra) {
  const [texts, values] = [kinds[type].texts, kinds[type].values].map((cells) => cells.slice(0, count))
  // Text outside a file has no column to settle the order of day and month.
  const strings = type === 'date' ? ['31 Jan 2024', '2024-02-01'].slice(0, count) : texts
  return {
    untyped: { at: csv(texts, extra), texts, options: { dateOrder: 'dmy' } },
    declared: { at: csv(texts, extra), columns: { k: type } },
    values: { at: objects(values, extra) },
    strings: { at: objects(strings, extra), texts: strings },
    text: { at: csv(strings, extra), columns: { k: 'text' }, texts: strings },
    ...(!(values[0] instanceof Date) && { records: { at: jsonl(values, extra) } }),
  }
}

async function found(ours, reference, options) {
  const rows = await flow()
    .from(ours.at, ours.options ?? { columns: ours.columns })
    .lookup(reference, { match: 'k', return: ['v'], ...options })
    .toArray()
  return rows.map(({ v }) => v)
}

for (const type of Object.keys(kinds)) {
  t.test(`${type} keys match by value, and two texts by their spelling`, async (t) => {
    for (const [ourName, ours] of Object.entries(sidesOf(type, 2, 'n'))) {
      for (const [theirName, { at, columns, texts }] of Object.entries(sidesOf(type, 1, 'v'))) {
        const pairing = `${ourName} in ${theirName}`
        if ([ourName, theirName].sort().join() === 'declared,text') {
          t.match((await failureOf(found(ours, at, { columns }))).message, /cannot match/, pairing)
          continue
        }
        const expected = [texts && ours.texts && texts[0] !== ours.texts[0] ? null : 'x', null]
        t.strictSame(await found(ours, at, { columns }), expected, pairing)
        for (const cache of Array.isArray(at) ? ['full', 'partial', 'none'] : []) {
          t.strictSame(await found(ours, () => at, { cache }), expected, `${pairing} from a function, cache ${cache}`)
        }
      }
    }
  })
}

t.test('each part of a key, and each cell of a column, goes by its own kind', async (t) => {
  const day = new Date('2024-01-31')
  const reference = [
    { k: '007', day, v: 'text' },
    { k: 8, day, v: 'number' },
    { k: 'abc', day: 'never', v: 'words' },
  ]
  const ours = { at: saved('csv', 'k,day\n007,2024-01-31\n7,2024-01-31\n08,20240131\n8,2024-01-31\nabc,never\nx,y\n') }
  for (const given of [reference, () => reference]) {
    const expected = ['text', null, 'number', 'number', 'words', null]
    t.strictSame(await found(ours, given, { match: ['k', 'day'] }), expected)
  }
})

t.test('spellings of one value are duplicates for that value, and ranges still apply', async (t) => {
  const reference = saved('csv', 'k,low,high,v\n02,0,9,a\n2.0,5,20,b\n')
  const ours = { at: [1, 7, 30].map((n) => ({ k: 2, n })) }
  t.match((await failureOf(found(ours, reference))).message, /is the key of another row too/)
  const between = { n: ['low', 'high'] }
  t.strictSame(await found(ours, reference, { between, onDuplicate: 'all' }), ['a', 'a', 'b', null])
})

t.test('text that reads as two dates never quietly misses a Date', async (t) => {
  const [text, date] = ['01/02/2024', new Date('2024-02-01')].map((k) => [{ k, v: 'x' }])
  const file = { at: csv(['01/02/2024'], 'n') }
  const keys = (rows) => ({ at: rows.map(({ k }) => ({ k })) })
  for (const [ours, theirs] of [
    [file, date],
    [keys(text), date],
    [keys(date), text],
  ]) {
    t.match((await failureOf(found(ours, theirs))).message, /dateOrder/)
  }
  t.strictSame(await found(keys(text), text), ['x'])
  t.strictSame(await found(file, text), ['x'])
  t.strictSame(await found(file, () => text), ['x'])

  const settled = (extra) => csv(['13/02/2024', '01/02/2024'], extra)
  t.strictSame(await found({ at: settled('n') }, date), [null, 'x'])
  t.strictSame(await found(keys(date), settled('v')), ['x'])
})
