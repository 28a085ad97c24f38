// Random chains of verbs, each beside a model of what it does to plain rows.

export function seeded(seed) {
  let state = seed
  const below = (limit) => {
    state = (state + 0x6d2b79f5) | 0
    let bits = Math.imul(state ^ (state >>> 15), 1 | state)
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits
    return ((bits ^ (bits >>> 14)) >>> 0) % limit
  }
  return { below, pick: (items) => items[below(items.length)] }
}

/** The model holds every value as text, or null. */
export const types = {
  id: 'int',
  big: 'int',
  price: 'decimal',
  day: 'date',
  at: 'timestamp',
  paid: 'bool',
  note: 'text',
  zip: 'text',
  team: 'text',
  user: 'json',
}

export function rowsFrom({ below, pick }, count) {
  const orNull = (value) => (below(5) === 0 ? null : value)
  const day = () => `20${10 + below(3)}-0${1 + below(9)}-${10 + below(3)}`
  return Array.from({ length: count }, (_, i) => ({
    id: String(i + 1),
    big: orNull(pick(['9007199254740993', '9007199254740992', '-9007199254740995', '7', '12'])),
    price: orNull(`${pick(['', '-'])}${1 + below(12)}.${pick(['10', '25', '00', '99'])}`),
    day: orNull(day()),
    at: orNull(`${day()}T0${below(9)}:30:00.125Z`),
    paid: orNull(pick(['true', 'false'])),
    note: orNull(pick(['plain', 'a,b', 'say "hi"', 'two\nlines', 'Zoë 🙂', 'back\\slash', ' padded ', 'null'])),
    zip: orNull(pick(['01234', '98765', '007', '7'])),
    team: orNull(pick(['red', 'green', 'blue'])),
    user: orNull(JSON.stringify({ tier: pick(['gold', 'tin']), tags: [below(3), 'x'] })),
  })).with(0, {
    ...{ id: '1', big: '9007199254740993', price: '1.50', day: '2010-01-20', at: '2010-01-20T01:30:00.125Z' },
    ...{ paid: 'true', note: 'plain', zip: '01234', team: 'red', user: '{"tier":"gold","tags":[]}' },
  })
}

const cents = (text) => BigInt(Math.round(100 * Number(text)))
const rank = (type, text) => (type === 'int' ? BigInt(text) : type === 'decimal' ? cents(text) : text)
const keyOf = (type, text) => (text === null ? null : String(rank(type, text)))
const order = (type) => (a, b) => {
  if (a === null || b === null) return (a === null) - (b === null)
  return rank(type, a) < rank(type, b) ? -1 : Number(rank(type, a) > rank(type, b))
}
const without = (object, name) => Object.fromEntries(Object.entries(object).filter(([key]) => key !== name))
const renamed = (object, from, to) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]))
const isEven = (row) => Number(row.id) % 2 === 0

function groupsOf(rows, keyAt) {
  const groups = new Map()
  for (const row of rows) groups.set(keyAt(row), [...(groups.get(keyAt(row)) ?? []), row])
  return [...groups.values()]
}

/**
 * Each takes the columns so far and gives a step, or nothing if they do not suit it. A step has `add` for the flow, and
 * `rows` and `columns` for the model.
 */
const verbs = {
  copy: ({ any, fresh, columns }) => ({
    add: (port) => port.derive({ [fresh]: any }),
    columns: { ...columns, [fresh]: columns[any] },
    rows: (rows) => rows.map((row) => ({ ...row, [fresh]: row[any] })),
  }),
  choose: ({ any, fresh, columns }) => ({
    add: (port) => port.derive({ [fresh]: `CASE WHEN id % 2 = 0 THEN ${any} END` }),
    columns: { ...columns, [fresh]: columns[any] },
    rows: (rows) => rows.map((row) => ({ ...row, [fresh]: isEven(row) ? row[any] : null })),
  }),
  add: ({ number, fresh, columns }) =>
    number && {
      add: (port) => port.derive({ [fresh]: `${number} + 1` }),
      columns: { ...columns, [fresh]: columns[number] },
      rows: (rows) =>
        rows.map((row) => {
          const plusOne = (text) =>
            columns[number] === 'int' ? String(BigInt(text) + 1n) : (Number(text) + 1).toFixed(2)
          return { ...row, [fresh]: row[number] && plusOne(row[number]) }
        }),
    },
  present: ({ other }) =>
    other && {
      add: (port) => port.filter(`${other} IS NOT NULL OR id = 1`),
      rows: (rows) => rows.filter((row) => row[other] !== null || row.id === '1'),
    },
  select: ({ other, columns }) => {
    const kept = Object.entries(without(columns, other)).reverse()
    return {
      add: (port) => port.select(kept.map(([name]) => name)),
      columns: Object.fromEntries(kept),
      rows: (rows) => rows.map((row) => without(row, other)),
    }
  },
  drop: ({ other, columns }) =>
    other && {
      add: (port) => port.drop(other),
      columns: without(columns, other),
      rows: (rows) => rows.map((row) => without(row, other)),
    },
  rename: ({ other, fresh, columns }) =>
    other && {
      add: (port) => port.rename({ [fresh]: other }),
      columns: renamed(columns, other, fresh),
      rows: (rows) => rows.map((row) => renamed(row, other, fresh)),
    },
  map: ({ fresh, columns }) => ({
    add: (port) => port.map((row) => ({ ...row, [fresh]: `#${row.id}` })),
    columns: { ...columns, [fresh]: 'text' },
    rows: (rows) => rows.map((row) => ({ ...row, [fresh]: `#${row.id}` })),
  }),
  blank: ({ other }) =>
    other && {
      add: (port) => port.map(async (row) => (isEven(row) ? { ...row, [other]: null } : row)),
      rows: (rows) => rows.map((row) => (isEven(row) ? { ...row, [other]: null } : row)),
    },
  flatMap: () => {
    const copies = (row) => new Array(Number(row.id) % 3).fill(row)
    return { add: (port) => port.flatMap(copies), rows: (rows) => rows.flatMap(copies) }
  },
  lookup: ({ any, fresh, columns, original, reference }) => {
    const theirs = any in types ? any : 'price'
    const known = new Map(original.map((row) => [row.id, row[theirs]]))
    return {
      note: reference.name,
      add: (port) => port.lookup(reference.from(), { ...reference.options, match: 'id', return: { [fresh]: theirs } }),
      columns: { ...columns, [fresh]: types[theirs] },
      rows: (rows) => rows.map((row) => ({ ...row, [fresh]: known.get(row.id) ?? null })),
    }
  },
  route: () => ({
    add: (port) => port.route(['id % 2 = 1', 'id % 3 = 0']),
    rows: (rows) => rows.flatMap((row) => [...(isEven(row) ? [] : [row]), ...(row.id % 3 ? [] : [row])]),
  }),
  partition: ({ scalar }) => ({ add: (port) => port.partition(scalar, { count: 3 }), rows: (rows) => rows }),
  roundRobin: () => ({ add: (port) => port.partition(null, { count: 2, method: 'roundRobin' }), rows: (rows) => rows }),
  union: ({ other }) =>
    other && {
      add(port) {
        const odd = port.filter('id % 2 = 1')
        return odd.union(odd.reject.drop(other)).sort('id')
      },
      rows: (rows) => rows.map((row) => (isEven(row) ? { ...row, [other]: null } : row)).sort((a, b) => a.id - b.id),
    },
  sort: ({ ordered, columns, coin }) => ({
    note: coin ? 'DESC, spilling' : '',
    add: (port) => (coin ? port.sort(`${ordered} DESC`, { memoryBytes: 1024 }) : port.sort(ordered)),
    rows: (rows) => rows.toSorted((a, b) => (coin ? -1 : 1) * order(columns[ordered])(a[ordered], b[ordered])),
  }),
  distinct: ({ scalar, columns }) => ({
    add: (port) => port.distinct(scalar),
    rows: (rows) => groupsOf(rows, (row) => keyOf(columns[scalar], row[scalar])).map(([first]) => first),
  }),
  aggregate: ({ scalar, ordered, any, fresh, columns }) =>
    scalar !== 'id' && {
      add: (port) =>
        port.aggregate(
          { [`${fresh}a`]: `LAST(${any})`, [`${fresh}b`]: `MAX(${ordered})`, id: 'MIN(id)' },
          { by: scalar },
        ),
      columns: { [scalar]: columns[scalar], [`${fresh}a`]: columns[any], [`${fresh}b`]: columns[ordered], id: 'int' },
      rows: (rows) =>
        groupsOf(rows, (row) => keyOf(columns[scalar], row[scalar])).map((group) => {
          const sorted = (name) => group.flatMap((row) => row[name] ?? []).sort(order(columns[name]))
          const [last, most] = [group.at(-1)[any], sorted(ordered).at(-1) ?? null]
          return { [scalar]: group[0][scalar], [`${fresh}a`]: last, [`${fresh}b`]: most, id: sorted('id')[0] }
        }),
    },
  join: ({ columns, position, original, reference }) =>
    Object.entries(columns).every(([name, type]) => (types[name] ?? type) === type) && {
      note: reference.name,
      add: (port, flow) =>
        port
          .union(flow.from(reference.from(), reference.options).derive({ id: `id + ${100 * (position + 1)}` }))
          .sort('id'),
      columns: { ...columns, ...types },
      rows(rows) {
        const nulls = Object.fromEntries(Object.keys({ ...columns, ...types }).map((name) => [name, null]))
        const others = original.map((row) => ({ ...row, id: String(Number(row.id) + 100 * (position + 1)) }))
        return [...rows, ...others].map((row) => ({ ...nulls, ...row })).sort((a, b) => a.id - b.id)
      },
    },
  reach: ({ fresh, columns }) =>
    columns.user && {
      add: (port) => port.derive({ [fresh]: 'CAST(user AS json).tags[0]' }),
      columns: { ...columns, [fresh]: 'int' },
      rows: (rows) => rows.map((row) => ({ ...row, [fresh]: JSON.parse(row.user)?.tags[0]?.toString() ?? null })),
    },
  limit: () => ({ add: (port) => port.limit(23), rows: (rows) => rows.slice(0, 23) }),
  profile: () => ({ add: (port) => port.profile('*'), rows: (rows) => rows }),
}

/** `references` are the forms that `original` has, for a lookup to read. */
export function chainFrom({ below, pick }, original, references) {
  const steps = []
  let [columns, rows] = [types, original]
  for (const length = 1 + below(4); steps.length < length; ) {
    const among = (wanted) => pick(Object.keys(columns).filter((name) => wanted(columns[name], name)))
    const choices = {
      any: among(() => true),
      other: among((_, name) => name !== 'id'),
      scalar: among((type) => type !== 'json'),
      number: among((type) => type === 'int' || type === 'decimal'),
      // Untyped codes sort as numbers, and declared ones as text.
      ordered: among((type) => ['int', 'decimal', 'date', 'timestamp'].includes(type)),
      coin: below(2),
    }
    const verb = pick(Object.keys(verbs))
    const reference = pick(references)
    const step = verbs[verb]({
      ...choices,
      columns,
      original,
      reference,
      position: steps.length,
      fresh: `new${steps.length}`,
    })
    if (!step) continue
    const used = Object.keys(choices).filter((name) => new RegExp(`^[^)]*\\b${name}\\b`).test(verbs[verb]))
    steps.push({ ...step, name: `${verb}(${[...used.map((name) => choices[name]), step.note ?? []].flat()})` })
    columns = step.columns ?? columns
    rows = step.rows(rows)
  }
  const add = (flow, source) => steps.reduce((port, step) => step.add(port, flow), source)
  return { name: steps.map(({ name }) => name).join(' > '), add, columns, rows }
}
