import type { Host } from '../../lib/component/host.js'
import type { Writer } from '../../lib/component/sink.js'
import { Appender, sideFolderOf } from './append/appender.js'
import type { Roll } from './roll.js'
import { withFile } from './with-file.js'

/** Adds to one file, and syncs it before each commit. Gives nothing if the file has a writer already. */
export async function appendingWriter(
  target: string,
  roll: Roll,
  host: Host,
): Promise<Writer<Uint8Array[]> | undefined> {
  const appender = await Appender.open(sideFolderOf(target), roll, host)
  if (!appender) return undefined
  const { prepare, commit, abort } = appender
  await withFile(target, 'a', async () => {}).catch((error) => abort().then(() => Promise.reject(error)))
  return {
    compresses: true,
    takeHead: (head) => appender.begin(target, head),
    write(pieces) {
      for (const rows of pieces) appender.add(target, rows)
      return appender.makeRoom()
    },
    prepare,
    commit,
    abort,
  }
}
