import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Registry } from 'prom-client'
import { Fault, messageOf } from '../component/errors.js'

/** Of a flow's run, or of all the flows of a job. */
export interface Health {
  readonly isStuck: boolean
  readonly isReady: boolean
  readonly phase: string
}

export interface MetricsServer {
  url: string
  close(): void
}

/** Answers `/metrics`, `/healthz` and `/readyz`, on loopback unless the address has a host. */
export async function serveMetrics(address: number | string, registry: Registry, run: Health): Promise<MetricsServer> {
  const [, bracketed, port] = /^(?:(.*):)?(\d{1,5})$/.exec(String(address)) ?? []
  if (!(Number(port) < 2 ** 16)) {
    throw new Fault(`metrics: ${address} is not an address`, {
      hint: 'Give a port, or host:port such as 0.0.0.0:9464.',
    })
  }
  const host = bracketed || '127.0.0.1'

  async function answer(path: string): Promise<[status: number, body: string]> {
    if (path === '/metrics') return [200, await registry.metrics()]
    if (path === '/healthz') return run.isStuck ? [503, 'stuck\n'] : [200, 'ok\n']
    if (path === '/readyz') return run.isReady ? [200, 'ready\n'] : [503, `not ready: ${run.phase}\n`]
    return [404, 'Try /metrics, /healthz or /readyz.\n']
  }

  const server = createServer(async ({ url = '' }, response) => {
    const [status, body] = await answer(url.split('?')[0])
    response.writeHead(status, { 'content-type': registry.contentType }).end(body)
  })
  await once(server.listen(Number(port), host.replace(/^\[|\]$/g, '')), 'listening').catch((cause) => {
    throw new Fault(`metrics: ${messageOf(cause)}`, { hint: 'Choose another port or host.', cause })
  })
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}/metrics`,
    close: () => server.close().closeAllConnections(),
  }
}
