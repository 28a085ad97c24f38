import { Fault } from '../../component/errors.js'
import type { Parsed, Zod } from '../../component/options.js'
import { type Database, dialectOf, sqlParamsOf } from '../../component/table.js'
import { formatValue } from '../../data/convert.js'
import { formatJson, parseJson } from '../../data/json.js'
import { namesMatching, suggestName } from '../../data/names.js'
import {
  addressIn,
  checkConnection,
  connect,
  connectionOptions,
  databasesOf,
  onConnection,
  outputsOfResult,
} from '../on-connection.js'
import { names, values } from '../options.js'
import { asParameter, type Outputs } from '../outputs.js'
import { defineStepKind, putOff } from '../step-kind.js'

const procedureOptions = (z: Zod) =>
  z.strictObject({
    procedure: z.string().min(1).describe('The name of a PostgreSQL procedure or function, with its schema or not.'),
    params: z
      .union([values(z), z.array(z.unknown())], 'expected values by name, or a list')
      .default({})
      .describe('Its arguments, by name or in order.'),
    keep: names(z).default([]).describe('INOUT parameters that get what the last run left in them.'),
    ...connectionOptions(z),
  })

type Options = Parsed<ReturnType<typeof procedureOptions>>

interface Argument {
  name: string
  /** As in pg_proc: `i` for IN, `o` for OUT, `b` for INOUT, `v` for VARIADIC and `t` for a column of a TABLE. */
  mode: string
  isArray: boolean
}

interface Routine {
  /** Quoted, with its schema. */
  sql: string
  name: string
  isProcedure: boolean
  /** How many of its last inputs have a default. */
  defaults: number
  args: Argument[]
}

const ROUTINES = `
  SELECT json_build_object(
    'sql', format('%I.%I', nspname, proname), 'name', proname, 'isProcedure', prokind = 'p', 'defaults', pronargdefaults,
    'args', (
      SELECT coalesce(json_agg(json_build_object(
        'name', coalesce(proargnames[i], ''), 'mode', coalesce(proargmodes[i], 'i'), 'isArray', typcategory = 'A') ORDER BY i), '[]')
      FROM unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS given(type, i) JOIN pg_type t ON t.oid = type)
    )::text AS routine
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace, parse_ident(:name) parts
  WHERE prokind IN ('f', 'p') AND proname = parts[cardinality(parts)]
    AND CASE cardinality(parts) WHEN 1 THEN pg_function_is_visible(p.oid) ELSE nspname = parts[cardinality(parts) - 1] END
  ORDER BY pronargs`

const isInput = ({ mode }: Argument) => 'ibv'.includes(mode)

/** The value of each input that has one, or the reason why these do not fit the routine. */
function inputsFor(routine: Routine, { params, keep }: Options): Map<Argument, unknown> | Fault {
  const inputs = routine.args.filter(isInput)
  const known = inputs.map(({ name }) => name)
  const given = new Map<Argument, unknown>()
  for (const [key, value] of Object.entries(params)) {
    const input = inputs[Array.isArray(params) ? Number(key) : known.indexOf(namesMatching(key, known)[0])]
    if (input) {
      given.set(input, value)
    } else if (Array.isArray(params)) {
      return new Fault(`${routine.name} takes ${inputs.length} arguments`, { path: ['params'] })
    } else {
      const hint = suggestName(key, known, 'parameters')
      return new Fault(`${routine.name} has no parameter ${key}`, { hint, path: ['params', key] })
    }
  }
  const stray = keep.find((kept) => !inputs.some(({ name, mode }) => name === kept && mode === 'b'))
  if (stray) return new Fault(`${routine.name} has no INOUT parameter ${stray}`, { path: ['keep'] })
  const required = inputs.slice(0, inputs.length - routine.defaults).filter((each) => !given.has(each))
  const missing = required.find(({ mode }) => mode !== 'b')
  if (missing) {
    const hint = 'Give it under params.'
    return new Fault(`${routine.name} needs a value for ${missing.name || 'each parameter'}`, { hint })
  }
  for (const input of required) given.set(input, null)
  return given
}

/** Among routines of one name, takes the one with the fewest parameters that fits. */
async function find(database: Database, options: Options): Promise<[Routine, Map<Argument, unknown>]> {
  const found = await database.query(ROUTINES, { name: options.procedure })
  const routines = found.map(({ routine }) => parseJson(routine as string) as Routine)
  const fits = routines.map((routine) => [routine, inputsFor(routine, options)] as const)
  const fit = fits.find(([, inputs]) => inputs instanceof Map)
  if (fit) return fit as [Routine, Map<Argument, unknown>]
  throw (
    fits[0]?.[1] ?? new Fault(`${database.name} has no procedure or function ${options.procedure}`, { absent: true })
  )
}

/** PostgreSQL reads a list as an array only in its own spelling. */
function arrayText(value: unknown): string {
  if (Array.isArray(value)) return `{${value.map(arrayText)}}`
  return value === null ? 'NULL' : `"${formatValue(value, 'json').replace(/["\\]/g, '\\$&')}"`
}

function callOf(routine: Routine, inputs: Map<Argument, unknown>, database: Database) {
  // A procedure is given a place for each OUT parameter, and a function is not.
  const wanted = routine.args.filter((arg) => isInput(arg) || (routine.isProcedure && arg.mode === 'o'))
  const passed = wanted.filter((arg) => inputs.has(arg) || !isInput(arg))
  const args = passed.map((arg, at) => {
    const named = arg === wanted[at] ? '' : `${database.quote(arg.name)} => `
    return `${arg.mode === 'v' ? 'VARIADIC ' : ''}${named}${isInput(arg) ? `:p${at}` : 'NULL'}`
  })
  const params = passed.map((arg, at) => {
    const value = inputs.get(arg) ?? null
    return [`p${at}`, arg.isArray && Array.isArray(value) ? arrayText(value) : value]
  })
  return [
    `${routine.isProcedure ? 'CALL' : 'SELECT * FROM'} ${routine.sql}(${args.join(', ')})`,
    Object.fromEntries(params),
  ] as const
}

export const procedure = defineStepKind({
  summary: 'Calls a PostgreSQL procedure or function. What it gives back becomes outputs.',
  options: procedureOptions,
  makes: 'tables',
  writes: () => [],
  words: String,

  async check(options, checking) {
    if (dialectOf(addressIn(checking, options.connection).location) !== 'postgres') {
      throw new Fault('SQLite has no procedures', { hint: 'Write a sql step.', path: ['connection'] })
    }
    const name = options.procedure.replace(/^.*\./, '').replaceAll('"', '')
    if (!(await checkConnection(options.connection, checking)) || checking.mayChange(name)) return
    const database = await connect(options.connection, checking, true)
    try {
      await find(database, options)
    } catch (thrown) {
      const fault = Fault.of(thrown)
      if (!fault.details.absent || !checking.mayAppear('routine', name)) throw fault
      checking.note(putOff(fault))
    } finally {
      await database.close()
    }
  },

  databases: databasesOf,

  run: (options, attempt) =>
    onConnection(options, attempt, async (database) => {
      const [routine, inputs] = await find(database, options)
      const { keep, params } = options
      const others = Object.entries(params).filter(([name]) => !keep.includes(name))
      const mark = keep.length > 0 ? await attempt.mark({ procedure: routine.sql, params: others.sort() }) : undefined
      const kept = Object.entries(parseJson(mark?.kept ?? '{}') as Outputs)
      const keptValues = sqlParamsOf(new Map(kept.map(([name, output]) => [name, asParameter(output)])))
      for (const arg of routine.args) {
        if (keep.includes(arg.name) && arg.name in keptValues) inputs.set(arg, keptValues[arg.name])
      }

      if (!options.transaction) attempt.writing()
      const outputs = outputsOfResult(await database.run(...callOf(routine, inputs, database)))
      mark?.advance(formatJson(Object.fromEntries(keep.map((name) => [name, outputs[name]]))))
      // The one value of a function comes under the function's name.
      const isScalar =
        !routine.isProcedure && routine.name in outputs && !routine.args.some(({ name }) => name === routine.name)
      return isScalar ? { rows: outputs.rows, result: outputs[routine.name] } : outputs
    }),
})
