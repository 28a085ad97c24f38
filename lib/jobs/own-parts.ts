import { Fault } from '../component/errors.js'
import { importModule, modulePath } from '../component/modules.js'
import { isRow } from '../data/objects.js'
import type { DescribedJob } from './spec.js'

type OwnPart = NonNullable<DescribedJob['use']>[number]

const kinds: unknown[] = ['operator', 'source', 'sink', 'format', 'recordFormat', 'task']

const isPart = (value: unknown): value is OwnPart =>
  isRow(value) && (kinds.includes(value.kind) || (typeof value.call === 'function' && 'returns' in value))

async function partsIn(path: unknown, directory: string): Promise<OwnPart[]> {
  if (typeof path !== 'string') throw new Fault('use: expected the path of a module')
  const parts = Object.values(await importModule(modulePath(path, directory))).filter(isPart)
  if (parts.length > 0) return parts
  const hint = 'Export what defineOperator, defineFunction, defineSource, defineSink, defineFormat or defineTask gives.'
  throw new Fault(`${path} exports no part`, { hint })
}

/** The parts that the modules under a job file's `use` export. */
export async function loadOwnParts(paths: unknown, directory: string): Promise<OwnPart[]> {
  const parts = new Set<OwnPart>()
  for (const [index, path] of [paths ?? []].flat().entries()) {
    const found = await partsIn(path, directory).catch((thrown) => {
      const { message, details } = Fault.of(thrown)
      throw new Fault(message, { ...details, path: Array.isArray(paths) ? ['use', index] : ['use'] })
    })
    for (const part of found) parts.add(part)
  }
  return [...parts]
}
