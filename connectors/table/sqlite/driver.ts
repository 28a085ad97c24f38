import { existsSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { Fault } from '../../../lib/component/errors.js'
import type { Driver } from '../../../lib/component/table.js'
import { TableDatabase } from '../database.js'
import { SqliteConnection } from './connection.js'
import { SqliteFile } from './file.js'

/** Two connections to one file would wait for each other, so two names of it must be seen as one. */
const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path))

export const sqlite: Driver = {
  kind: 'database',
  name: 'sqlite',
  summary: 'A SQLite file: sqlite:path.',
  open(location, options, { directory, signal }) {
    const given = location.replace(/^sqlite:(\/\/)?/, '')
    if (given === '' || given === ':memory:')
      throw new Fault('the location names no file', { hint: 'Write it as sqlite:path.' })
    return new TableDatabase(new SqliteConnection(new SqliteFile(realPath(resolve(directory, given)), options, signal)))
  },
}
