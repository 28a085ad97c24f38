import { rmSync } from 'node:fs'
import t from 'tap'
import { startKafka } from '../support/kafka.js'
import { workspace } from '../support/workspace.js'
import { launchBrowser, startCommand } from './support.js'

const PATIENCE = 300_000
t.setTimeout(PATIENCE)

const browser = await launchBrowser(t)
const test = (name, body) => browser && t.test(name, { timeout: PATIENCE }, body)

/** Opens the page of a command. Every request must go to it, and the page must have nothing to complain of. */
async function pageOf(t, space, args) {
  const [page, command] = await Promise.all([
    browser.newPage({ viewport: { width: 1400, height: 900 } }),
    startCommand(t, space, args),
  ])
  const problems = []
  page.setDefaultTimeout(PATIENCE / 3)
  page.on('pageerror', (error) => problems.push(error.message))
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && problems.push(message.text()))
  page.on('request', (request) => request.url().startsWith(new URL(command.url).origin) || problems.push(request.url()))
  t.teardown(() => page.close())
  await page.goto(command.url)
  const button = (name) => page.getByRole('button', { name, exact: true })
  const field = (name) => page.getByRole('textbox', { name, exact: true })
  const focused = (name) => field(name).and(page.locator(':focus')).waitFor()
  return { ...command, page, problems, button, field, focused, tab: (name) => page.getByRole('tab', { name }).click() }
}

const orders = 'id,region,total\n1,EU,50\n2,EU,150\n3,US,250\n4,UK,350\n5,US,450\n'

test('a flow is built from nothing, run, given a rule, saved, and run from the command line', async (t) => {
  const space = workspace(t, { 'orders.csv': orders })
  const { page, problems, button, field, focused, tab } = await pageOf(t, space, ['console', 'job.yaml'])
  const { keyboard } = page
  async function add(verb, text) {
    await button('Add a stage').press('a')
    await field('Verb').fill(verb)
    await keyboard.press('Enter')
    await focused(verb)
    await keyboard.type(text)
    await keyboard.press('Enter')
  }
  await add('from', 'orders.csv')
  await add('filter', 'totl > 100')
  await page.getByRole('complementary').locator('mark', { hasText: 'totl' }).waitFor()
  await field('filter').fill('tot')
  await page.getByRole('option', { name: 'total column' }).waitFor()
  await keyboard.press('Tab')
  await keyboard.type(' > 100')
  await add('to', 'big.csv')

  await button('Run').click()
  await page.getByRole('status').getByText('Run done').waitFor()
  await button('filter.out: 4 rows').waitFor()
  await button('filter.reject: 1 row').click()
  await page.getByRole('cell', { name: '50', exact: true }).waitFor()
  t.strictSame(space.list(), ['big.csv', 'orders.csv'])

  await page.getByRole('img', { name: 'Link from filter.out to sink' }).dispatchEvent('click')
  await page.getByRole('cell', { name: '450' }).waitFor()
  await add('rules', 'rules.yaml')
  await tab('Rules')
  await button('Add a group').click()
  await field('Check of rule-1').fill("region = 'EU'")
  await button('3 rejected').waitFor()
  await field('Check of rule-1').fill("region <> 'US'")
  await button('2 rejected').waitFor()
  await keyboard.press('Control+s')
  await page.getByText('Saved', { exact: true }).waitFor()

  t.equal(
    space.read('job.yaml'),
    `flow:
  - id: source
    from: orders.csv
  - id: filter
    filter: total > 100
  - id: rules
    rules: rules.yaml
  - id: sink
    to: big.csv
`,
  )
  t.match(await space.millrace(['run', 'job.yaml']), { status: 0 })
  t.strictSame(space.read('big.csv').match(/^\d,\w+/gm), ['2,EU', '4,UK'])
  t.strictSame(problems, [])
})

test('stages are linked, moved and removed, and markup in data stays text', async (t) => {
  const markup = '<img src=x onerror=document.title=1>'
  const space = workspace(t, {
    'in.csv': `n,${markup}\n1,${markup}\n${markup},b\n3,c\n`,
    'job.yaml': `name: ${markup}
errors: discard
flow:
  - { id: in, from: in.csv, label: ${markup} }
  - { id: big, filter: n > 1 }
  - { id: out, to: out.csv }
`,
  })
  const { page, problems, button, field, tab } = await pageOf(t, space, ['console', 'job.yaml'])
  const stage = (id) => page.getByRole('group', { name: `Stage ${id}`, exact: true })
  await button('Preview').click()
  await page.getByRole('cell', { name: markup }).first().waitFor()
  await button('big.error: 1 row').click()
  await page.getByRole('cell', { name: `${markup},b`, exact: true }).waitFor()
  await button('in.out: 3 rows').click()
  await tab('Expression')
  await field('Expression').pressSequentially('"<i')
  await page.keyboard.press('Enter')
  await page.keyboard.type(" LIKE '<%'")
  await button('1 passed').waitFor()
  await tab('Profile')
  await page.getByRole('article', { name: markup }).waitFor()
  t.strictSame([await page.locator('img').count(), await page.title()], [0, `${markup} · Millrace`])

  await stage('big').locator('[data-handleid=reject]').dragTo(stage('out'))
  await page.getByRole('img', { name: 'Link from big.reject to out' }).waitFor({ state: 'attached' })
  await page.getByRole('navigation').getByRole('button', { name: /^big/ }).click()
  await stage('big').press('ArrowDown')
  await button('Tidy the layout').waitFor()
  await button('Save').click()
  await page.getByText('Saved', { exact: true }).waitFor()
  t.match(space.read('job.yaml'), /filter: n > 1, position: \{ x: \d+, y: \d+ \}.*\n.*input: \[ ?big, big.reject ?\]/)

  await stage('big').press('Delete')
  await stage('big').waitFor({ state: 'detached' })
  space.write('job.yaml', 'flow: []\n')
  await button('Save').click()
  await page.getByRole('alert').getByText('job.yaml has changed').waitFor()
  await button('Undo').click()
  await stage('big').waitFor()
  t.strictSame(problems, [])
})

test('a running flow of 100 stages is watched from the keyboard', async (t) => {
  const stages = Array.from({ length: 97 }, (_, n) => `  - { id: s${n}, filter: order_id > ${n} }\n`).join('')
  const space = workspace(t, {
    'slow.mjs': 'export default (row) => new Promise((resolve) => setTimeout(resolve, 8, row))',
    'job.yaml': `flow:\n  - from: generate:orders?rate=100\n${stages}  - { id: slow, map: slow.mjs }\n  - to: discard\n`,
  })
  const { page, problems, child, tab } = await pageOf(t, space, ['run', 'job.yaml', '--console'])
  await page.getByText('Read-only').waitFor()
  await page.keyboard.press('/')
  await page.keyboard.type('s9')
  for (const _ of [1, 2, 3]) await page.keyboard.press('ArrowDown')
  await page.locator('.dock option:checked', { hasText: 's91.out' }).waitFor({ state: 'attached' })
  await page.getByRole('columnheader', { name: 'order_id' }).waitFor()
  const { x, y } = await page.locator('[data-id=s91]').boundingBox()
  t.ok(x > 0 && x < 1400 && y > 0 && y < 900, 'the chosen stage is brought into view')
  await tab('Activity')
  await page.getByRole('img', { name: 'Rows read a second, over time' }).waitFor()
  await page.locator('#find').clear()
  await page.getByRole('navigation').getByRole('button', { name: 'slow bottleneck' }).waitFor()
  t.equal(
    await page
      .locator('.top-bar')
      .getByText(/^(Save|Preview|Stop)$/)
      .count(),
    0,
  )
  child.kill('SIGTERM')
  await page.getByText('The console has ended', { exact: true }).waitFor()
  await page.getByText('Run done').waitFor()
  t.strictSame(problems, [])
})

test('a form is reached, changed and left with the keys alone', async (t) => {
  const job = 'flow:\n  - from: orders.csv\n  - id: big # ours\n    filter: total > 100\n  - to: out.csv\n'
  const space = workspace(t, { 'orders.csv': orders, 'job.yaml': job })
  const { page, problems, button, focused } = await pageOf(t, space, ['console', 'job.yaml'])
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  await page.getByText('Saved', { exact: true }).waitFor()
  await press('Control+Enter')
  await button('big.out: 4 rows').waitFor()
  await press('/', 'b', 'ArrowDown', 'e')
  await focused('filter')
  await press('End', 'Backspace', 'Backspace', 'Backspace', '4', '0', '0', 'Escape')
  await page.getByText('edited since').waitFor()
  await press('Control+Enter')
  await button('big.out: 1 row').waitFor()
  await press('Control+s')
  await page.getByText('Saved', { exact: true }).waitFor()
  t.equal(space.read('job.yaml'), job.replace('100', '400'))
  await press('Control+z')
  await page.getByText('Not saved').waitFor()
  await press('a', 'd', 'e', 'Enter')
  await focused('New name in derive')
  await press('n', 'Tab')
  await focused('derive n')
  t.strictSame([space.list(), problems], [['job.yaml', 'orders.csv'], []])
})

test('a job whose flow is done and whose next step fails is shown as failed', async (t) => {
  const space = workspace(t, {
    'job.yaml': `steps:
  - { id: load, flow: [{ id: in, from: 'generate:orders?rows=7' }, { to: discard }] }
  - { id: pack, command: [sh, -c, 'echo no room >&2; exit 3'] }
`,
  })
  const { page, problems, button } = await pageOf(t, space, ['console', 'job.yaml'])
  await button('Run job').click()
  await button('Job failed').click()
  await page.getByText('no room').waitFor()
  await button('in.out: 7 rows').waitFor()
  await button(/^failed pack/).waitFor()
  t.strictSame(problems, [])
})

test('a topic is previewed with no trace, and a run shows its lag', async (t) => {
  const kafka = await startKafka(t)
  if (!kafka) return
  const { peer, address } = kafka
  const [input, output] = [await peer.createTopic('orders', { partitions: 2 }), await peer.createTopic('big')]
  const records = Array.from({ length: 30 }, (_, n) => ({ partition: n < 20 ? 0 : 1, value: `{"n":${n}}` }))
  await peer.write(input, records)
  const space = workspace(t, {
    'gate.mjs': `import { existsSync } from 'node:fs'
      export default async function (row) {
        while (existsSync('closed')) await new Promise((resolve) => setTimeout(resolve, 20))
        return row
      }`,
    'job.yaml': `name: ${input}
flow:
  - { id: in, from: 'kafka://${address}/${input}' }
  - { id: gate, map: gate.mjs }
  - { id: out, to: 'kafka://${address}/${output}' }
`,
  })
  const { page, problems, button, tab } = await pageOf(t, space, ['console', 'job.yaml'])
  await button('Preview').click()
  await page.getByText('Preview done').waitFor()
  await button('gate.out: 30 rows').waitFor()
  t.strictSame([await peer.read(output), (await peer.groups()).includes(input)], [[], false])

  space.write('closed', '')
  await button('Run').click()
  await page.getByText('Lag 30', { exact: true }).waitFor()
  await tab('Activity')
  await page.getByRole('row', { name: `${input} 1 10`, exact: true }).waitFor()
  rmSync(space.path('closed'))
  await page.getByText('Lag 0', { exact: true }).waitFor()
  await button('Stop').click()
  await page.getByText('Run done').waitFor()
  t.strictSame(await peer.committed(input), { [`${input}-0`]: 20, [`${input}-1`]: 10 })
  t.strictSame([(await peer.read(output)).length, problems], [30, []])
})
