import { renameSync, rmSync } from 'node:fs'
import { defineSource, flow } from 'millrace'
import t from 'tap'
import { ticks, until } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'

/** Checks rows endlessly. `change` replaces the rule file, and gives what is logged about that. */
function watch(t, name, text, source) {
  const space = workspace(t, { [name]: text, 'rates.csv': 'key;rate;day\nk;2,5;01/02/2024\n' })
  const [stop, logs, rows] = [new AbortController(), [], []]
  const checked = flow(undefined, { use: [source] })
    .from(source.name)
    .derive({ key: "'k'" })
    .lookup(space.path('rates.csv'), { match: 'key', decimal: ',' })
    .rules(space.path(name))
  const run = checked
    .to((some) => void rows.push(...some))
    .run({ signal: stop.signal, onLog: (entry) => logs.push(entry) })
  const when = (condition) => Promise.race([run, until(condition)])
  t.teardown(() => stop.abort())
  return {
    next() {
      const count = rows.length
      return when(() => rows.length > count + 10 && rows.at(-1))
    },
    change(changed) {
      const count = logs.length
      if (changed === undefined) rmSync(space.path(name))
      else renameSync(space.write('new', changed), space.path(name))
      return when(() => logs[count])
    },
    async end() {
      stop.abort()
      await run
      return rows
    },
  }
}

const yaml = (check, action) => `groups:\n  - id: g\n    all:\n      - check: ${check}\n    onPass: { ${action} }\n`

const typed = async (t) => {
  const { next, change, end } = watch(t, 'rules.yaml', yaml('n > 0', 'edition: 1'), ticks())
  t.match(await next(), { edition: 1 })
  t.match(await change(yaml('m > 0', 'edition: 2')), { level: 'warn', faults: [/rules.yaml:4:16: unknown column m/] })
  t.match(await change(yaml('n > 0', 'other: 2')), { level: 'warn', faults: [/column other would be new.*restart/] })
  t.match(await next(), { edition: 1 })
  t.match(await change(yaml('rate = 2.5', 'edition: 3')), { level: 'info', rules: 1 })
  t.match(await next(), { edition: 3 })
  t.match(await change(yaml('n > 0', '')), { level: 'info' })
  t.strictSame((await next()).edition, null)
  const numbers = (await end()).map(({ n }) => n)
  t.strictSame(
    numbers,
    Array.from(numbers.keys(), (index) => index + 1),
  )
}

const open = async (t) => {
  const records = defineSource({ ...ticks(), open: () => ({ ...ticks().open(), schema: undefined }) })
  const { next, change, end } = watch(t, 'rules.csv', 'check,on pass\nTRUE,edition = 1\n', records)
  t.match(await next(), { edition: 1 })
  t.match(await change('check\nm > 0\n'), { level: 'warn', faults: [/rules.csv:2: column check: unknown column m/] })
  t.match(await change(undefined), { level: 'warn', faults: [/no file matches/] })
  t.match(await change('check,on pass\nn > 0,edition = 2\n'), { level: 'info' })
  t.match(await next(), { edition: 2 })
  await end()
}

// Each change waits for a checkpoint.
t.jobs = 2
t.test('a changed file takes effect, and a faulty one is only logged', { buffered: true }, typed)
t.test('so does a sheet, where a field that no record has is a fault', { buffered: true }, open)
