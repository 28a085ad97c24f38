import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { request } from 'node:http'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { needs } from '../support/needs.js'
import { cli } from '../support/workspace.js'

/** Starts `millrace` with some arguments, and gives the console's address once it is printed. */
export async function startCommand(t, space, args, env) {
  const child = space.start([cli, ...args], env)
  const exited = once(child, 'exit')
  t.teardown(() => child.kill('SIGKILL'))
  let said = ''
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (piece) => {
        said += piece
        const [found] = /http:\/\/127\.0\.0\.1:\d+\/\?token=\w{48}/.exec(said) ?? []
        if (found) resolve(found)
      })
    }
    exited.then(() => reject(new Error(said)))
  })
  return { url, child, exited, said: () => said }
}

/** Talks to a console as its page does, and keeps all that it is told in `heard`. */
export function clientOf(url) {
  const { port, searchParams } = new URL(url)
  const token = searchParams.get('token')
  const heard = []

  async function open(path, { body, headers } = {}) {
    const all = Object.entries({ authorization: `Bearer ${token}`, ...headers }).filter(([, value]) => value)
    const method = body === undefined ? 'GET' : 'POST'
    const sent = request({ host: '127.0.0.1', port, path, method, headers: Object.fromEntries(all), agent: false })
    return (await once(sent.end(body), 'response'))[0]
  }
  async function send(path, options) {
    const response = await open(path, options)
    heard.push(await text(response))
    return { status: response.statusCode, headers: response.headers, body: heard.at(-1) }
  }
  async function call(name, given = {}) {
    const { status, body } = await send(`/api/${name}`, { body: JSON.stringify(given) })
    if (status !== 200) throw new Error(body)
    return JSON.parse(body)
  }
  /** Gives the first live figures that meet a condition. */
  async function until(isMet) {
    const response = await open('/api/live')
    try {
      for await (const line of createInterface({ input: response })) {
        heard.push(line)
        if (isMet(JSON.parse(line))) return JSON.parse(line)
      }
      throw new Error(`the console ended with ${heard.at(-1)}`)
    } finally {
      response.on('error', () => {}).destroy()
    }
  }
  const revised = async (name, given) => call(name, { ...given, revision: (await call('view')).editing.revision })
  return {
    token,
    heard,
    send,
    call,
    until,
    edit: (edit, step) => revised('edit', { edit, step }),
    set: (stage, option, value) => revised('edit', { edit: { kind: 'set', stage, option, value } }),
    save: () => revised('save'),
    /** Runs or previews to the end. */
    async run(kind, step) {
      await call('start', { kind, step })
      return until(({ isBusy }) => !isBusy)
    },
    rows: async (stage, port = 'out', step = undefined) => (await call('rows', { at: { stage, port }, step })).rows,
  }
}

const font = { program: '/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf', debianPackage: 'fonts-dejavu-core' }

/** Gives nothing where Chromium cannot be had. */
export async function launchBrowser(t) {
  if (!needs(t, { program: 'chromium', debianPackage: 'chromium' }, font)) return undefined
  const { chromium } = await import('playwright-core')
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'))
  const args = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((what) => `--disable-${what}`)
  const browser = await chromium.launch({
    executablePath: onPath.find((path) => existsSync(path)),
    args: [...args, '--no-first-run'],
  })
  t.teardown(() => browser.close())
  return browser
}
