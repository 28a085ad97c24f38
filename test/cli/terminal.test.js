import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { stripVTControlCharacters } from 'node:util'
import t from 'tap'
import { progressLine } from '../../dist/lib/cli/terminal.js'
import { numberedCsv, until } from '../support/flows.js'
import { needs } from '../support/needs.js'
import { cli, workspace } from '../support/workspace.js'

/** Runs the command on a terminal of its own. */
function onTerminal(t, words) {
  const { folder } = workspace(t, {
    'in.csv': numberedCsv(2000),
    'endless.yaml': 'flow:\n- from: generate:orders\n  rate: 1000\n- to: discard\n',
  })
  const command = `unset NODE_OPTIONS; stty cols 100 rows 30; exec "${process.execPath}" "${cli}" ${words}`
  const env = { ...process.env, TERM: 'xterm', SHELL: '/bin/sh' }
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd: folder, env })
  let raw = ''
  child.stdout.setEncoding('utf8').on('data', (more) => {
    raw += more
  })
  const screen = () => stripVTControlCharacters(raw).replaceAll('\r', '')
  return { child, screen, ended: once(child, 'close').then(([status]) => ({ status, screen: screen() })) }
}

t.test('the bar shows the share, the pace and the time left', async (t) => {
  const progress = { seconds: 2, stages: [{ verb: 'from', rowsIn: 1_234_000 }], bytesRead: 25 }
  t.equal(progressLine(progress), '1,234,000 rows  617,000 a second  2 s')
  t.equal(
    progressLine({ ...progress, totalBytes: 100 }),
    `${'█'.repeat(6)}${'░'.repeat(18)} 25%  1,234,000 rows  617,000 a second  6 s left`,
  )
})

t.test('on a terminal', { skip: process.platform !== 'linux' }, async (t) => {
  if (!needs(t, { program: 'script', debianPackage: 'bsdutils' })) return

  t.test('a run closes with a table', async (t) => {
    const { screen } = await onTerminal(t, 'filter "n > 500" in.csv -o out.csv').ended
    const table = [
      'stage      in    out    busy  other ports',
      'input   2,000  2,000  0.00 s',
      'filter  2,000  1,500  0.00 s  reject: 500 dropped',
      'output  1,500  1,500  0.00 s',
      '2,000 rows in 0.00 s',
    ]
    t.match(screen.replace(/\d+\.\d\d s/g, '0.00 s'), table.join('\n'))
  })

  t.test('unless it is quiet', async (t) => {
    t.strictSame(await onTerminal(t, 'filter "n > 1999" in.csv --quiet').ended, { status: 0, screen: 'n\n2000\n' })
  })

  t.test('a long run shows progress, and Ctrl-C drains it', async (t) => {
    const { child, screen, ended } = onTerminal(t, 'run endless.yaml')
    await until(() => /[1-9][\d,]* rows {2}[\d,]+ a second/.test(screen()))
    child.stdin.write('\x03')
    t.match(await ended, { status: 0, screen: /to-discard .*\n[\d,]+ rows in/ })
  })
})
