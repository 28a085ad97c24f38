import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { Fault, messageOf } from './errors.js'

/** The file that a path or a `file:` URL names. */
export const modulePath = (given: string, directory: string): string =>
  given.startsWith('file:') ? fileURLToPath(given) : resolve(directory, given)

/** Loads a user's module, and gives its exports. */
export async function importModule(path: string): Promise<Record<string, unknown>> {
  if (!existsSync(path)) {
    const hint =
      'Give the path of a JavaScript file, with its extension. In a job file, it starts from that file’s folder.'
    throw new Fault(`there is no module ${path}`, { hint, absent: true })
  }
  return import(pathToFileURL(path).href).catch((cause) => {
    throw new Fault(`${path} cannot be loaded: ${messageOf(cause)}`, { cause })
  })
}
