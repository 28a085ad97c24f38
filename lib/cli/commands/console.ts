import { once } from 'node:events'
import { shutdownSignal } from '../../api/shutdown-signal.js'
import { Fault } from '../../component/errors.js'
import { Editor } from '../../console/editing/editor.js'
import { serveConsole } from '../../console/server.js'
import { FlowError } from '../../plan/flow-error.js'
import type { Flags } from '../flags.js'
import { print } from '../print.js'

/** Serves a job file's page until a signal ends it. */
export async function consoleCommand(path: string, { param, port = 0 }: Flags & { port?: number }): Promise<void> {
  const refuse = (thrown: unknown) =>
    Promise.reject(thrown instanceof FlowError ? thrown : new FlowError([Fault.of(thrown)]))
  const editor = await Editor.open(path, param).catch(refuse)
  const server = await serveConsole(port, editor).catch(refuse)
  const stopped = once(shutdownSignal(), 'abort')
  await print(server.url)
  process.stderr.write(`Open that address to work on ${path}. Ctrl+C ends the console.\n`)
  await stopped
  await editor.stop()
  server.close()
  if (editor.draft.hasChanges) process.stderr.write(`The last changes to ${path} were not saved.\n`)
}
