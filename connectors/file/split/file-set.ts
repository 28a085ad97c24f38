import type { Writer } from '../../../lib/component/sink.js'
import type { Piece } from '../../../lib/component/split.js'
import type { Appender } from '../append/appender.js'
import type { Target } from './claims.js'

/** Where the files of a split are written. They are numbered as they begin. */
export interface FileSet extends Required<Pick<Writer<Piece[]>, 'write' | 'prepare' | 'commit' | 'abort'>> {
  begin(target: Target, head: Uint8Array): void | Promise<void>
}

export function appendedFiles(appender: Appender): FileSet {
  const { prepare, commit, abort } = appender
  const paths: string[] = []
  return {
    begin({ path }, head) {
      paths.push(path)
      appender.begin(path, head)
    },
    write(pieces) {
      for (const { output, bytes } of pieces) appender.add(paths[output], bytes)
      return appender.makeRoom()
    },
    prepare,
    commit,
    abort,
  }
}
