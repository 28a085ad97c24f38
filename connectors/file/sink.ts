import { constants, type Stats } from 'node:fs'
import { access, mkdir } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { Fault } from '../../lib/component/errors.js'
import { defineSink, type SinkHost, type Writer } from '../../lib/component/sink.js'
import { streamWriter } from '../stream/stream-writer.js'
import { onFile } from './file-fault.js'
import { firstFreeInstance, pathOfInstance } from './instances.js'
import { finalPath, identityOf, identityOfDescriptor, statIfThere } from './paths.js'
import { replacingWriter } from './replacing-writer.js'
import { checkMode, type FileOptions, sinkOptions } from './sink-options.js'
import { columnsIn, parseTemplate } from './split/template.js'

/** Devices and FIFOs cannot be replaced, and neither can the file behind a name such as /dev/stdout. */
const isSpecial = (path: string, stats: Stats) => !stats.isFile() || /^\/(dev\/(std|fd\/)|proc\/)/.test(path)

/** Gives nothing for a file that another run is adding to. */
async function openWriter(
  path: string,
  { roll = {} }: FileOptions,
  host: SinkHost,
): Promise<Writer<Uint8Array[]> | undefined> {
  const old = await statIfThere(path)
  if (old && isSpecial(path, old)) {
    const { writeSpecial } = await import('./special-files.js')
    return streamWriter(await writeSpecial(path, old, host.signal))
  }
  const target = await finalPath(path)
  await mkdir(dirname(target), { recursive: true })
  if (!host.endless) return replacingWriter(target, old)
  return (await import('./appending-writer.js')).appendingWriter(target, roll, host)
}

/** Opens the first instance that is free, and has its faults told in plain words. */
async function opened<Data>(
  options: FileOptions,
  host: SinkHost,
  open: (path: string) => Promise<Writer<Data> | undefined>,
): Promise<Writer<Data>> {
  const { to } = options
  checkMode(options, host)
  const writer = await firstFreeInstance(options, (path) => onFile(path, () => open(path)))
  return {
    ...writer,
    write: (data) => onFile(to, async () => writer.write(data)),
    prepare: (at) => onFile(to, async () => writer.prepare?.(at)),
    commit: (at) => onFile(to, async () => writer.commit?.(at)),
  }
}

export const fileSink = defineSink({
  name: 'file',
  summary: 'Writes a file, or one for each value of a {column} in the path. A name that ends in .gz is compressed.',
  carries: 'bytes',
  appends: true,
  options: sinkOptions,
  identify: (options, { directory }) =>
    onFile(options.to, async () => {
      const to = pathOfInstance(options)
      if (columnsIn(to).length > 0) parseTemplate(to)
      const path = resolve(directory, to)
      const old = await statIfThere(path)
      if (old?.isDirectory() || to.endsWith('/')) throw new Fault(`${to} is a folder`, { hint: 'Name a file in it.' })
      if (!old) return finalPath(path)
      // A rename would replace even a read-only file.
      await access(path, constants.W_OK)
      return path === '/dev/stdout' ? identityOfDescriptor(1) : old.isCharacterDevice() ? undefined : identityOf(old)
    }),
  open: (options, host) => opened(options, host, (path) => openWriter(resolve(host.directory, path), options, host)),
  splitting: {
    columns: ({ to }) => columnsIn(to),
    async open(options, host, split) {
      const { splittingWriter } = await import('./split/splitting-writer.js')
      return opened(options, host, (path) => splittingWriter(path, options, split, host))
    },
  },
})
