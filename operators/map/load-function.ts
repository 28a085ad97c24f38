import { Fault } from '../../lib/component/errors.js'
import { importModule, modulePath } from '../../lib/component/modules.js'

/** Loads the default export of the module at a path, or with `path#name` another one. */
export async function loadFunction<F>(location: string, directory: string): Promise<F> {
  const [, file, name = 'default'] = /^(.*?)(?:#([\w$]+))?$/s.exec(location) as string[]
  const exported = await importModule(modulePath(file, directory))
  if (typeof exported[name] === 'function') return exported[name] as F
  const other = Object.keys(exported).find((key) => typeof exported[key] === 'function')
  const hint = other ? `It has ${other}: write ${file}#${other}.` : 'Write export default (row) => … in it.'
  throw new Fault(`${file} has no function as its ${name === 'default' ? 'default export' : `export ${name}`}`, {
    hint,
  })
}
