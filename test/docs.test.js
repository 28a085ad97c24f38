// Runs the examples of the README and the manual, page by page and in order, in a copy of examples/.
//
//   ```js, ```yaml, ```sh    a module, a job file and a script, each of which is run
//   ```text                  straight after one of those: all that it prints, on both streams
//   ```js title=name.mjs     in any language: only saved, under that name
//   ```js broker             gets the address of a real Kafka broker in $BROKER
//   ```js norun              left out
//
// An example may fail only if its output is shown. To run some pages: node test/docs.test.js docs/flows.md
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import t from 'tap'
import { startKafka } from './support/kafka.js'
import { cli, root, workspace } from './support/workspace.js'

const TIMEOUT_MILLISECONDS = 60_000

const programs = {
  millrace: `exec "${process.execPath}" "${cli}" "$@"`,
  npx: 'exec "$@"',
  // The commands that install and test the project have run already.
  npm: '',
  git: '',
}

const runners = {
  js: ['example.mjs', 'node'],
  yaml: ['example.yaml', 'millrace run'],
  sh: ['example.sh', 'sh -e'],
}

function blocksOf(page) {
  const fences = [...page.matchAll(/^```(\w*)(.*)\n([\s\S]*?)^```$/gm)]
  return fences.map(({ 0: whole, 1: language, 2: words, 3: code, index }, position) => {
    const next = fences[position + 1]
    const showsOutput = next?.[1] === 'text' && !next[2] && page.slice(index + whole.length, next.index).trim() === ''
    return {
      language,
      code,
      line: page.slice(0, index).split('\n').length,
      title: /title=(\S+)/.exec(words)?.[1],
      runs: language in runners && !/\bnorun\b/.test(words),
      needsBroker: /\bbroker\b/.test(words),
      output: showsOutput ? next[3] : undefined,
    }
  })
}

function copyOfExamples(t) {
  const space = workspace(t)
  const examples = join(root, 'examples')
  cpSync(examples, space.folder, { recursive: true, filter: (path) => path !== join(examples, 'out') })
  // The README's commands start from the root of a clone.
  symlinkSync('.', space.path('examples'))
  symlinkSync(join(root, 'node_modules/prom-client'), space.path('node_modules/prom-client'))
  for (const [name, script] of Object.entries(programs)) {
    chmodSync(space.write(`node_modules/.bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755)
  }
  return space
}

async function run({ language, code }, space, BROKER) {
  const [file, command] = runners[language]
  space.write(file, code)
  const PATH = [space.path('node_modules/.bin'), process.env.PATH].join(delimiter)
  // tap puts its loader into every child that it sees, which would slow each example down.
  const child = spawn('sh', ['-c', `unset NODE_OPTIONS; exec ${command} ${file} 2>&1`], {
    cwd: space.folder,
    env: { ...process.env, PATH, BROKER },
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: TIMEOUT_MILLISECONDS,
  })
  const [printed, [status]] = await Promise.all([text(child.stdout), once(child, 'close')])
  return { printed, status }
}

function allPages() {
  const manual = readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md'))
  // The page on expressions has a test of its own.
  const pages = ['README.md', ...manual.filter((name) => name !== 'expressions.md').map((name) => `docs/${name}`)]
  return pages.filter((page) => existsSync(join(root, page)))
}

t.jobs = 2
t.setTimeout(10 * TIMEOUT_MILLISECONDS)

t.test('the example job routes every order to one file', async (t) => {
  const space = copyOfExamples(t)
  t.same(await space.millrace(['run', 'examples/orders.yaml']), { stdout: '', stderr: '', status: 0 })
  const rowsIn = (name) => space.read(name).trimEnd().split('\n').length - 1
  t.same(['orders.csv', 'out/returned.csv', 'out/large.csv', 'out/others.csv'].map(rowsIn), [40, 6, 17, 17])
})

t.test('the reference is that of the option schemas', async (t) => {
  const { stdout } = await workspace(t).node([join(root, 'docs/make-reference.js')])
  t.equal(readFileSync(join(root, 'docs/reference.md'), 'utf8'), stdout, 'if not, run npm run reference')
})

t.test('every link between pages leads to a file, and to a heading in it', async (t) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  const anchorsIn = (path) => [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, each]) => anchorOf(each))
  const broken = [...allPages(), 'docs/expressions.md', 'CHANGELOG.md'].flatMap((page) =>
    [...readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const path = file ? join(root, page, '..', file) : join(root, page)
        return !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor))
      })
      .map(([link]) => `${page}: ${link}`),
  )
  t.same(broken, [])
})

for (const page of process.argv.length > 2 ? process.argv.slice(2) : allPages()) {
  t.test(page, { timeout: 3 * TIMEOUT_MILLISECONDS }, async (t) => {
    const space = copyOfExamples(t)
    const blocks = blocksOf(readFileSync(join(root, page), 'utf8'))
    const kafka = blocks.some(({ needsBroker }) => needsBroker) ? await startKafka(t, { own: true }) : undefined
    for (const block of blocks) {
      if (block.title) space.write(block.title, block.code)
      if (block.title || !block.runs || (block.needsBroker && !kafka)) continue
      const { printed, status } = await run(block, space, kafka?.address)
      if (block.output === undefined) t.equal(status, 0, `${page}:${block.line} runs`, { printed })
      else t.equal(printed.trimEnd(), block.output.trimEnd(), `${page}:${block.line} prints what it shows`)
    }
  })
}
