import t from 'tap'
import { workspace } from '../support/workspace.js'
import { launchBrowser, startCommand } from './support.js'

const browser = await launchBrowser(t)
const test = (name, body) => browser && t.test(name, body)

/** Opens the page of a command. Every request must go to it, and the page must have nothing to complain of. */
async function pageOf(t, space, args) {
  const [page, command] = await Promise.all([
    browser.newPage({ viewport: { width: 1400, height: 900 } }),
    startCommand(t, space, args),
  ])
  const problems = []
  page.setDefaultTimeout(90_000)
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
  await button('filter.reject: 1 rows').click()
  await page.getByRole('cell', { name: '50', exact: true }).waitFor()
  t.strictSame(space.list(), ['big.csv', 'orders.csv'])

  await page.getByRole('group', { name: 'Link from filter.out to sink' }).dispatchEvent('click')
  await page.getByRole('cell', { name: '450' }).waitFor()
  await add('rules', 'rules.yaml')
  await tab('Rules')
  await button('Add a group').click()
  await field('Check of rule-1').fill("region = 'EU'")
  await button('3 rejected').waitFor()
  await field('Check of rule-1').fill("region <> 'US'")
  await button('2 rejected').waitFor()
  await button('Save the rules').click()
  await page.locator('#save-rules:disabled').waitFor()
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
  await button('big.error: 1 rows').click()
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

  await stage('big').locator('[data-handleid=reject]').dragTo(stage('out').locator('.target'))
  await page.getByRole('group', { name: 'Link from big.reject to out' }).waitFor({ state: 'attached' })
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
  const stages = Array.from({ length: 98 }, (_, n) => `  - { id: s${n}, filter: order_id > ${n} }\n`).join('')
  const space = workspace(t, { 'job.yaml': `flow:\n  - from: generate:orders?rate=200\n${stages}  - to: discard\n` })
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
  t.equal(await page.locator('.stage').getByText('Bottleneck').count(), 1)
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
