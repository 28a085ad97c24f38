import { Fault } from '../../component/errors.js'
import { statementsIn } from '../../component/sql-text.js'
import { type Dialect, dialectOf, sqlParamsOf } from '../../component/table.js'
import { suggestName } from '../../data/names.js'
import { Faults } from '../../plan/flow-error.js'
import type { ConnectionSpec } from '../../plan/spec.js'
import {
  addressIn,
  checkConnection,
  connectionOptions,
  databasesOf,
  onConnection,
  outputsOfResult,
} from '../on-connection.js'
import { values } from '../options.js'
import { defineStepKind, type StepContext } from '../step-kind.js'

const comments = /--.*|\/\*[\s\S]*?\*\//g
const endsTransaction = /^(BEGIN|START|COMMIT|END|ABORT|ROLLBACK(?!\s+(\w+\s+)?TO\b))\b/i

function statementsOf(sql: string, dialect: Dialect) {
  return statementsIn(sql, dialect).map(({ parts, names }) => ({
    text: parts.join('?').replace(comments, ' ').trim(),
    names,
  }))
}

const dialectIn = (context: StepContext, connection: ConnectionSpec) =>
  dialectOf(addressIn(context, connection).location) as Dialect

export const sql = defineStepKind({
  summary: 'Runs SQL statements on a connection, in one transaction unless told.',
  options: (z) =>
    z.strictObject({
      sql: z.string().describe('Statements, with :name for a parameter.'),
      params: values(z).default({}).describe("Values for :name, beside the job's parameters."),
      ...connectionOptions(z),
    }),
  expressions: ['sql'],
  makes: 'tables',
  writes: ({ options }) =>
    String(options.sql)
      .match(/\b(CREATE|ALTER|DROP)\b[^;(]*/gi)
      ?.map((text) => text.split(/\bAS\b/i)[0]) ?? [],
  words: (text) =>
    String(text)
      .replace(comments, ' ')
      .split(/['$(;]/)[0]
      .trim()
      .split(/\s+/, 3)
      .join(' '),

  async check({ sql: text, params, connection, transaction }, checking) {
    const statements = statementsOf(text, dialectIn(checking, connection))
    const known = [...Object.keys(params), ...checking.params.keys()]
    const at = (start: number, length: number) => ({
      path: ['sql'],
      expression: { text, place: { start, end: start + length } },
    })
    const unknown = new Set(statements.flatMap(({ names }) => names).filter((name) => !known.includes(name)))
    const faults = Array.from(unknown, (name) => {
      const hint = suggestName(name, known, 'parameters')
      return new Fault(`unknown parameter :${name}`, { hint, ...at(text.indexOf(`:${name}`), name.length + 1) })
    })
    if (statements.length === 0) faults.push(new Fault('sql has no statement'))
    const [own] = statements.map((each) => endsTransaction.exec(each.text)?.[1]).filter(Boolean)
    if (own && transaction) {
      const hint = 'Leave it out, since the step is one transaction, or set transaction: false.'
      faults.push(new Fault(`the SQL has its own ${own.toUpperCase()}`, { hint }))
    }
    Faults.throwAny(faults)
    await checkConnection(connection, checking)
  },

  databases: databasesOf,

  run({ sql: text, params, connection, transaction }, attempt) {
    const dialect = dialectIn(attempt, connection)
    // In SQLite a SELECT cannot write, and a transaction would keep the file from those that do.
    const onlyReads = dialect === 'sqlite' && statementsOf(text, dialect).every((each) => /^SELECT\b/i.test(each.text))
    return onConnection({ connection, transaction: transaction && !onlyReads }, attempt, async (database) => {
      if (!transaction && !onlyReads) {
        // A server that is out of reach has done nothing, and can be tried again.
        await database.query('SELECT 1')
        attempt.writing()
      }
      return outputsOfResult(await database.run(text, { ...sqlParamsOf(attempt.params), ...params }))
    })
  },
})
