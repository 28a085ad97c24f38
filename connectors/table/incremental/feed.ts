import { Fault } from '../../../lib/component/errors.js'
import type { Host } from '../../../lib/component/host.js'
import type { Column } from '../../../lib/component/schema.js'
import type { Feed, Piece } from '../../../lib/component/source.js'
import { statementsIn } from '../../../lib/component/sql-text.js'
import type { Database, Selecting, Table } from '../../../lib/component/table.js'
import { formatValue } from '../../../lib/data/convert.js'
import { foldName, namesMatching, suggestName } from '../../../lib/data/names.js'
import { Axis, type Bound, type Comparison } from './axis.js'
import { fingerprintsOf, SeenRows, WindowRows } from './fingerprints.js'
import type { Incremental } from './options.js'

const VERSION = 1

/**
 * Rows may yet turn up with the last value, or within the overlap below it. So that window is read again by the next
 * run, which knows by their fingerprints the rows that it must pass over.
 */
interface StoredMark {
  version: number
  since: Bound
  last: Bound
  /** The columns that the fingerprints are made of. */
  columns: string[]
  seen: string
}

interface Origin {
  from: string
  what: Selecting
  database: Database
}

const path = ['incremental']

function columnNamed(wanted: string, columns: readonly Column[]): Column {
  const names = columns.map(({ name }) => name)
  const [found, other] = namesMatching(wanted, names)
  if (found !== undefined && other === undefined) return columns[names.indexOf(found)]
  throw new Fault(`incremental: unknown column ${wanted}`, { hint: suggestName(wanted, names, 'columns'), path })
}

/** What to put after FROM, and what tells the source's mark from others. */
async function relationOf({ from, what, database }: Origin, host: Host) {
  // A new password or another spelling of a path is the same database.
  const place = from.replace(/^postgres(ql)?:\/\/([^/]*@)?|^sqlite:(\/\/)?(\.\/)?|\?.*$/g, '')
  if ('table' in what) {
    const { sql } = (await database.describe(what.table)) as Table
    return { relation: sql, params: {}, about: { place, table: foldName(what.table) } }
  }
  const [{ parts, names }] = statementsIn(what.query, database.dialect)
  const text = parts.map((part, at) => (at === 0 ? part : `:${names[at - 1]}${part}`)).join('')
  const values = [...new Set(names)].sort().map((name) => [name, formatValue(host.params.get(name)?.value, 'json')])
  return {
    relation: `(${text}\n) AS millrace_source`,
    params: what.params ?? {},
    about: { place, query: host.stage, values },
  }
}

function parseMark(kept: string | undefined): StoredMark | undefined {
  const mark: StoredMark | undefined = kept && JSON.parse(kept)
  if (!mark || mark.version === VERSION) return mark
  const hint = 'Run the job with the release that wrote it.'
  throw new Fault(`its mark has version ${mark.version}, and this release reads version ${VERSION}`, { hint, path })
}

function refuseToStop(): never {
  const hint = 'Take out the limit. The rows after it would be lost, or those before it read twice.'
  throw new Fault('an incremental source must be read to its end', { hint })
}

/** Reads the rows that no earlier run has delivered, in the order of the column. */
export async function incrementalFeed(origin: Origin, options: Incremental, host: Host): Promise<Feed> {
  const { database, what } = origin
  if (host.reference) throw new Fault('a reference cannot be incremental', { path })
  if (!host.job) {
    const hint = 'Make the flow a step of job({ name, steps }), or give its job file a state.'
    throw new Fault('an incremental source needs a job to keep its mark', { hint, path })
  }
  const { columns } = await database.select(what)
  const column = columnNamed(options.column, columns)
  const key = options.key && [column, ...options.key.map((name) => columnNamed(name, columns))]
  const identifying = (key ?? columns).map(({ name }) => name)
  const { relation, params, about } = await relationOf(origin, host)
  const axis = new Axis(database, relation, params, column, options.overlap)
  const mark = await host.job.mark({ ...about, column: column.name })
  const old = parseMark(mark.kept)
  const known = old?.columns ?? identifying
  const gone = known.find((name) => !columns.some((each) => each.name === name))
  if (gone)
    host.note(
      `${gone} has gone since the last run, so the rows with ${column.name} from ${old?.since.text} on are read again`,
    )

  async function* read(): AsyncGenerator<Piece> {
    const last = (await axis.top(old?.last)) ?? old?.last
    await axis.checkOrder(last)
    if (!last) return
    const since = (await axis.windowStart(last, old?.since)) ?? (old as StoredMark).since
    const seen = new SeenRows(old?.seen ?? '')
    const window = new WindowRows()
    async function* rows(...comparisons: Comparison[]) {
      yield* (await database.select(axis.rows(...comparisons))).pieces()
    }

    if (old && since.text !== old.since.text) {
      for await (const piece of rows(['>=', old.since], ['<=', old.last], ['<', since])) {
        yield seen.leaveOut(piece, fingerprintsOf(piece, known))
      }
    }
    if (last.text !== old?.last.text) yield* rows(['>', old?.last], ['<', since])
    for await (const piece of rows(['>=', since], ['<=', last])) {
      const fingerprints = fingerprintsOf(piece, identifying)
      for (const each of fingerprints) window.add(each)
      yield seen.leaveOut(piece, String(known) === String(identifying) ? fingerprints : fingerprintsOf(piece, known))
    }
    mark.advance(JSON.stringify({ version: VERSION, since, last, columns: identifying, seen: String(window) }))
  }

  return {
    schema: { columns },
    rereadable: true,
    resumes: true,
    commitsOnce: true,
    async *read() {
      for await (const piece of read()) yield { ...piece, positionAfter: refuseToStop }
    },
  }
}
