import { once } from 'node:events'
import { createServer } from 'node:http'

/** A server on loopback. What `answer` returns is sent as JSON, unless it has answered by itself. */
export async function serve(t, answer) {
  const requests = []
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://127.0.0.1')
    const seen = { path, query: Object.fromEntries(searchParams), headers: request.headers, at: performance.now() }
    const json = await answer({ ...seen, count: requests.push(seen) }, response)
    if (json !== undefined) response.end(JSON.stringify(json, null, 1))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}`, requests }
}
