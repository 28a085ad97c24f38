// However a finite run is cut short, old outputs stay as they were.
import { spawn, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import t from 'tap'
import { endOf, numberedCsv, until } from '../../support/flows.js'
import { cli, workspace } from '../../support/workspace.js'

const old = { 'yes.csv': 'old', 'no.csv': 'old' }
const filter = (input, reject = 'no.csv') => [cli, 'filter', 'n % 2 = 0', input, '-o', 'yes.csv', '--reject', reject]
const temporariesIn = (space) => space.list().filter((name) => name.endsWith('.tmp'))
const outputsOf = (space) => Object.fromEntries(Object.keys(old).map((name) => [name, space.read(name)]))

t.jobs = 2

for (const [signal, status] of Object.entries({ SIGTERM: 143, SIGINT: 130, SIGKILL: 'SIGKILL' })) {
  t.test(signal, async (t) => {
    const space = workspace(t, old)
    const child = space.start(filter('-'))
    const ended = endOf(child)
    child.stdin.on('error', () => {}).write(numberedCsv(20_000))
    await until(() => temporariesIn(space).some((name) => statSync(space.path(name)).size > 0))
    child.kill(signal)
    t.equal((await ended).status, status)
    t.strictSame(outputsOf(space), old)
    if (signal !== 'SIGKILL') t.strictSame(temporariesIn(space), [])
    t.equal((await space.node(filter('-'), { stdin: numberedCsv(2) })).status, 0, 'nothing hinders the next run')
    t.equal(space.read('yes.csv'), 'n\n2\n')
  })
}

t.test('a full disk', async (t) => {
  const space = workspace(t, { ...old, 'in.csv': numberedCsv(200_000) })
  const small = space.path('small')
  mkdirSync(small)
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=64k', 'tmpfs', small]).status === 0
  try {
    space.write('small/no.csv', 'old')
    // Without the right to mount, a limit on the size of files makes writes fail in the same way.
    const script = `${mounted ? '' : 'ulimit -f 64 && '}exec "$@"`
    const options = { cwd: space.folder, env: { ...process.env, NODE_OPTIONS: '' } }
    const child = spawn('sh', ['-c', script, 'sh', process.execPath, ...filter('in.csv', 'small/no.csv')], options)
    const stderr = mounted ? /small\/no.csv: the disk is full/ : /larger than the system allows/
    t.match(await endOf(child), { status: 1, stderr }, mounted ? 'on a small tmpfs' : 'under ulimit')
    t.strictSame([space.read('yes.csv'), space.read('small/no.csv')], ['old', 'old'])
    t.strictSame([temporariesIn(space), readdirSync(small)], [[], ['no.csv']])
  } finally {
    if (mounted) spawnSync('umount', [small])
  }
})

t.test('a device that takes nothing', { skip: !existsSync('/dev/full') }, async (t) => {
  const space = workspace(t, { ...old, 'in.csv': numberedCsv(2) })
  t.match(await space.node(filter('in.csv', '/dev/full')), { status: 1, stderr: /\/dev\/full: the disk is full/ })
  t.strictSame([outputsOf(space), temporariesIn(space)], [old, []])
})

t.test('a bad row at the very end', async (t) => {
  const space = workspace(t, { ...old, 'in.csv': `${numberedCsv(300_000)}x\n` })
  t.match(await space.node(filter('in.csv')), { status: 1, stderr: /in.csv:300002/ })
  t.strictSame([outputsOf(space), temporariesIn(space)], [old, []])
})
