// What sort, distinct and aggregate take for equal or in order, where the cells are not all of one plain type.

import { flow } from 'millrace'
import t from 'tap'
import { withErrors } from './summary-support.js'

/** A union of sides, each a type and its cells in the column `v`. Rows are numbered from 0 in `id`. */
function united(sides, options) {
  const all = flow('test', options)
  let id = 0
  const [first, ...others] = sides.map(([type, ...cells]) => {
    if (type === 'objects') return all.from(cells.map((v) => ({ id: id++, v })))
    if (type === 'json')
      return all.from([cells.map((v) => `${JSON.stringify({ id: id++, v })}\n`).join('')], { format: 'jsonl' })
    const text = `id,v\n${cells.map((v) => `${id++},${v}\n`).join('')}`
    return all.from([text], { format: 'csv', columns: type === 'untyped' ? {} : { v: type } })
  })
  return others.length > 0 ? first.union(...others) : first
}

const idsOf = async (port) => (await port.toArray()).map(({ id }) => Number(id))

/** Each has four cells: the second and third are equal, the fourth is the least and the first is the greatest. */
const cases = [
  [
    ['timestamp', '2024-03-01T00:00:00Z', '2024-02-01T10:00:00Z'],
    ['json', '2024-02-01T11:00:00.000+01:00', '2024-01-01'],
  ],
  [
    ['timestamp', '2024-03-01T00:00:00Z', '2024-02-01T10:00:00Z'],
    ['objects', new Date('2024-02-01T10:00Z'), '2024-01-01'],
  ],
  [
    ['timestamp', '2024-03-01T00:00:00Z', '2024-02-01T00:00:00Z'],
    ['date', '2024-02-01', '2024-01-01'],
  ],
  [
    ['date', '2024-03-01', '2024-02-01'],
    ['untyped', '2/1/2024', '1/20/2024'],
  ],
  [
    ['json', '2024-03-01', '2024-02-01T00:00:00Z'],
    ['date', '2024-02-01', '2024-01-01'],
  ],
  [
    ['decimal', '100', '10.5'],
    ['untyped', '10.50', '9'],
  ],
  [
    ['int', '100', '10'],
    ['json', '010', 9.5],
  ],
  [
    ['float', 'Infinity', '10.5'],
    ['decimal', '10.50', '9'],
  ],
  [
    ['int', '9007199254740993', '9007199254740992'],
    ['decimal', '9007199254740992.0'],
    ['float', '1'],
  ],
  [
    ['text', '9', '10'],
    ['untyped', '10', '09'],
  ],
  [
    ['text', '9', '10'],
    ['json', 10, 1],
  ],
  [
    ['json', 'true', 'false'],
    ['bool', 'no'],
    ['json', null],
  ],
  [
    ['json', '\ud801', '\ud800'],
    ['objects', '\ud800', '\ud7ff'],
  ],
  [['objects', '\ufffd', 'é\udc00😀', 'é\udc00😀', 'é\ud800😀']],
]

for (const sides of cases) {
  t.test(sides.map(([type]) => type).join(' with '), async (t) => {
    const rows = () => united(sides)
    const sorted = (port) => idsOf(port.sort('v NULLS FIRST, id'))
    t.strictSame(await sorted(rows()), [3, 1, 2, 0])
    t.strictSame(await sorted(rows().derive({ w: 'v' }).select(['id', 'w']).rename({ v: 'w' })), [3, 1, 2, 0])
    t.equal((await rows().distinct('v').toArray()).length, 3)
    t.equal((await rows().drop('id').distinct().toArray()).length, 3)
    t.strictSame(await sorted(rows().aggregate({ id: 'SUM(id)' }, { by: 'v' })), [3, 3, 0])

    const cells = (await rows().sort('id').toArray()).map(({ v }) => v)
    const [{ least, most, kinds }] = await rows()
      .aggregate({ least: 'MIN(v)', most: 'MAX(v)', kinds: 'COUNT(DISTINCT v)' })
      .toArray()
    t.strictSame([least, most, kinds], cells[3] === null ? [least, cells[0], 2] : [cells[3], cells[0], 3])
  })
}

const comparisons = [
  (rows) => rows.sort('v'),
  (rows) => rows.distinct('v'),
  (rows) => rows.aggregate({ n: 'COUNT(*)' }, { by: 'v' }),
  (rows) => rows.aggregate({ n: 'MAX(v)' }),
  (rows) => rows.aggregate({ n: 'COUNT(DISTINCT v)' }),
]

t.test('types that cannot be compared are refused', async (t) => {
  const clashing = () =>
    united([
      ['int', '1'],
      ['untyped', '1'],
      ['date', '2024-01-01'],
    ])
  for (const compare of comparisons) {
    await t.rejects(compare(clashing()).toArray(), {
      name: 'FlowError',
      message: /v is int in one input of a union and date in another/,
    })
  }
  t.strictSame(await idsOf(clashing().derive({ v: 'CAST(v AS text)' }).sort('v DESC, id')), [2, 0, 1])
  t.strictSame(
    await idsOf(
      clashing()
        .map((row) => ({ ...row, v: -row.id }))
        .sort('v'),
    ),
    [2, 1, 0],
  )
})

t.test('a cell that is not of the type beside it is an error row', async (t) => {
  for (const compare of comparisons) {
    const { errors, options } = withErrors()
    const rows = await compare(
      united(
        [
          ['timestamp', '2024-01-01'],
          ['json', 'soon'],
        ],
        options,
      ),
    ).toArray()
    t.equal(rows.length, 1)
    t.match(errors, [{ message: /column v: "soon" is not a .*another input of the union/ }])
  }
})

t.test('a blank beside declared text is still null', async (t) => {
  t.strictSame(
    await idsOf(
      united([
        ['untyped', '', '2'],
        ['text', 'a'],
      ]).sort('v'),
    ),
    [1, 2, 0],
  )
})
