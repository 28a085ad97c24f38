// A filter with rejects. With "watched", it has a console that is read as its page reads it.
import { flow } from 'millrace'

const [input, condition, output, mode] = process.argv.slice(2)

async function watch(url) {
  const { request } = await import('node:http')
  const { origin, search } = new URL(url)
  function ask(name, body) {
    const sent = request(`${origin}/api/${name}${search}`, { method: body ? 'POST' : 'GET', agent: false })
    sent.on('response', (response) => response.on('error', () => {}).resume())
    sent.on('error', () => {}).end(body && JSON.stringify(body))
  }
  const askForRows = () => ask('rows', { at: { stage: 'kept', port: 'out' }, fresh: true })
  ask('view', {})
  ask('live')
  askForRows()
  setInterval(askForRows, 1000).unref()
}

const kept = flow().from(input).filter(condition, { id: 'kept' })
kept.reject.to('discard')
await kept.to(output, { format: 'csv' }).run({ console: mode === 'watched' && { onAddress: watch } })
