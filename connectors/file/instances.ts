import { Fault } from '../../lib/component/errors.js'
import type { FileOptions } from './sink-options.js'

export const pathOfInstance = ({ to, instance }: FileOptions, number = 0): string =>
  to.replaceAll('{instance}', instance ?? String(number))

/** Opens the first of an output's instances that has no writer. `open` gives nothing for one that has. */
export async function firstFreeInstance<Opened>(
  options: FileOptions,
  open: (path: string) => Promise<Opened | undefined>,
): Promise<Opened> {
  for (let number = 0; ; number++) {
    const path = pathOfInstance(options, number)
    const opened = await open(path)
    if (opened) return opened
    if (path !== pathOfInstance(options, number + 1)) continue
    const hint = 'Stop that run, or give each copy files of its own with {instance} in the path.'
    throw new Fault(`${path} is being written by another run`, { hint })
  }
}
