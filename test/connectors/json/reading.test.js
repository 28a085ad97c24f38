import { Readable } from 'node:stream'
import { flow } from 'millrace'
import t from 'tap'
import { importPeak } from '../../support/peak.js'
import { workspace } from '../../support/workspace.js'
import { convert, settings } from './support.js'

const space = workspace(t)
const rows = [
  { id: 1, items: [{ id: 2 }, { id: 3 }], note: '},{"id": ]' },
  { id: 4, user: { tier: 'gold' } },
]
const compact = rows.map((row) => JSON.stringify(row))
const pretty = (value) => JSON.stringify(value, null, 2)
const lines = `${compact.join('\n')}\n`

const layouts = {
  lines,
  'no last line end': lines.trim(),
  'a BOM, CRLF and blank lines': `\ufeff\r\n${compact.join('\r\n \r\n')}\r\n\r\n`,
  'lone CRs': compact.join('\r'),
  'UTF-16': Buffer.from(`\ufeff${lines}`, 'utf16le'),
  'an array': `[${compact}]`,
  'a pretty-printed array': `\ufeff\n${pretty(rows).replaceAll('\n', '\r\n')}\n\n`,
  'pretty-printed objects': rows.map(pretty).join('\n'),
}

t.test('every layout reads the same under either extension', async (t) => {
  for (const [layout, content] of Object.entries(layouts)) {
    for (const [index, run] of settings.entries()) {
      const { text, errors } = await convert(space, [index % 2 ? 'in.json' : 'in.jsonl', content], 'out.jsonl', { run })
      t.strictSame([text, errors], [lines, []], layout)
    }
    const trickle = Readable.from(Array.from(Buffer.from(content), (byte) => Buffer.of(byte)))
    t.strictSame(await flow().from(trickle, { format: 'json' }).toArray(), rows, `${layout}, a byte at a time`)
  }
  t.equal((await convert(space, ['in.json', pretty(rows[0])], 'out.jsonl')).text, `${compact[0]}\n`, 'one object')
  for (const empty of ['', '\n', '[]', ' [\n]\n'])
    t.equal((await convert(space, ['in.json', empty], 'out.jsonl')).text, '')
})

t.test('a long array is cut rightly, with records shorter and longer than the look back', async (t) => {
  const many = Array.from({ length: 3000 }, (_, id) => ({ id, items: Array(id % 500 ? 2 : 3000).fill(rows[0]) }))
  const expected = many.map((row) => `${JSON.stringify(row)}\n`).join('')
  for (const content of [JSON.stringify(many), pretty(many), many.map(pretty).join('\n')]) {
    const { text } = await convert(space, ['in.json', content], 'out.jsonl', {
      run: { chunkBytes: 50_000, threads: 2 },
    })
    t.ok(text === expected)
  }
})

t.test('a broken line is an error row that says where and why', async (t) => {
  const deep = (levels) => `{"a":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`
  const broken = ['[INFO] up', '{"a":tru}', '{"a":1', '[1]', '{"a":"\xe9"}', deep(513), deep(1e6), deep(512)]
  const { text, errors } = await convert(space, ['in.jsonl', Buffer.from(broken.join('\n'), 'latin1')], 'out.jsonl')
  t.equal(text, `${deep(512)}\n`)
  t.strictSame(
    errors.map(({ position, message }) => `${position}: ${message}`),
    [
      '1: the JSON is not valid at "INFO] up", byte 2 of the record',
      '2: the JSON is not valid at "}", byte 9 of the record',
      '3: the JSON ends in the middle of a record',
      '4: a record must be a JSON object, with a key for each column',
      '5: the record is not UTF-8; set encoding, such as windows-1252',
      '6: the record is nested more than 512 levels deep',
      '7: the record is nested more than 512 levels deep',
    ],
  )
})

t.test('a damaged array fails the run with its name and line, and publishes nothing', async (t) => {
  const damage = [
    ['[\n{"a":1},\n{"a":2}', /in\.json:3: it ends before its array does/],
    ['[\n{"a":1},\n', /in\.json:3: it ends before its array does/],
    ['[\n{"a":1},\n]', /in\.json:3: the JSON is not valid at "]"/],
    ['[\n{"a":1}\n{"a":2}]', /in\.json:3: the JSON is not valid/],
    ['[{"a":1}]\n[{"a":2}]', /in\.json:2: more follows the end of the array/],
    ['[]\n{"a":2}', /in\.json:2: more follows the end of the array/],
    ['{\n  "a": 1,\n  "b": ', /in\.json:3: it ends in the middle of a record/],
    [`[{},\n${'['.repeat(1e5)}`, /in\.json:2: the record is nested more than 512/],
  ]
  for (const [content, message] of damage) {
    for (const run of settings) await t.rejects(convert(space, ['in.json', content], 'never.jsonl', { run }), message)
  }
  t.notOk(space.list().some((name) => name.includes('never')))
})

t.test('a record that never ends is refused at maxRecordBytes', async (t) => {
  for (const start of ['{"a":"', '[{},{"a":"']) {
    const options = { maxRecordBytes: 1000 }
    const reading = convert(space, ['in.json', start + 'x'.repeat(1e5)], 'out.jsonl', { options, run: settings[1] })
    await t.rejects(reading, /in\.json:1: a record is longer than 1000 bytes/)
  }
})

t.test('nested numbers stay exact', async (t) => {
  const content = '{"u":{"n":9007199254740993,"d":0.10000000000000000001}}\n{"u":{"n":9007199254740992,"d":0.1}}\n{}\n'
  const shape = (rows) => rows.filter('u.n = 9007199254740993 AND u.d > 0.1').derive({ u: 'u.d', none: 'u.x' })
  t.equal(
    (await convert(space, ['in.jsonl', content], 'out.jsonl', { shape })).text,
    '{"u":0.10000000000000000001,"none":null}\n',
  )
})

t.test('a slip in a nested name is refused, and a rare or absent field is null', async (t) => {
  const usual = '{"user":{"tier":"gold","line1":"a","created_at":1,"tags":[{"label":"x"}]}}\n'
  const reading = (shape, content = usual, options) =>
    convert(space, ['in.jsonl', content], 'slips.jsonl', { shape, options })
  const slips = [
    (rows) => rows.filter("user.teir = 'gold'"),
    (rows) => rows.select(['user.teir']),
    (rows) => rows.sort('user.teir'),
    (rows) => rows.rename({ who: 'user' }).derive({ level: 'who.teir' }),
  ]
  for (const shape of slips) await t.rejects(reading(shape), /no record has a field user\.teir[\s\S]*mean user\.tier\?/)
  await t.rejects(
    reading((rows) => rows.filter("user.tags[0].lable = 'x'")),
    /mean user\.tags\.0\.label\?/,
  )
  t.notOk(space.list().includes('slips.jsonl'))

  const absent = (rows) => rows.filter('COALESCE(user.line2, user.deleted_at, user.other, user.tags[1].label) IS NULL')
  t.equal((await reading(absent)).text, usual)
  const late = '{"user":{"Teir":"gold"}}\n'
  t.equal((await reading(slips[0], usual.repeat(30_000) + late)).text, late)
  t.equal((await reading(slips[0], usual, { columns: { user: 'json' } })).text, '')
})

t.test('records with thousands of different keys cost no more than their cells', async (t) => {
  const many = Array.from({ length: 40_000 }, (_, id) => ({ id, [`k${id}`]: 1, [`p${(id * 7919) % 5000}`]: 2 }))
  const asLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')
  space.write('keys.jsonl', asLines(many))
  const script = `import { flow } from 'millrace'
    ${importPeak}
    const rows = flow().from('keys.jsonl')
    rows.filter('id >= 0').to('same.jsonl')
    rows.filter('p7 = 2').derive({ z: 'id' }).to('some.jsonl')
    await rows.map((row) => row).to('mapped.jsonl').run({ threads: 1 })
    console.log(peakMiB())`
  const { stdout, stderr } = await space.script(script)
  t.ok(Number.parseFloat(stdout) < 500, `${stdout} MiB ${stderr}`)
  t.ok(space.read('same.jsonl') === asLines(many))
  t.equal(space.read('some.jsonl'), asLines(many.filter(({ p7 }) => p7).map((row) => ({ ...row, z: row.id }))))
  t.strictSame(space.read('mapped.jsonl').split('\n').slice(-1000, -1).map(JSON.parse), many.slice(-999))
})
