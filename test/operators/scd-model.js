// A dimension as plain arrays, one row at a time. A row is { id, a, b, day }, and a and b are tracked.

const same = (version, { a, b }) => version.a === a && version.b === b

export class Model {
  versions = []

  constructor(type, closesMissing) {
    Object.assign(this, { type, closesMissing })
  }

  /** Gives what each row did, with its surrogate key, or the code of its error. */
  load(rows) {
    this.firstOfLoad = this.versions.length
    const outcomes = rows.map((row) => {
      if (row.id === null) return 'null_key'
      return this.type === 2 ? this.keepHistory(row) : this.overwrite(row)
    })
    const days = rows.filter((_, i) => outcomes[i].includes(' ')).map(({ day }) => day)
    // With no sound row to tell, the load is of today.
    const day = days.length > 0 ? Math.max(...days) : Number.POSITIVE_INFINITY
    for (const version of this.closesMissing ? this.versions : []) {
      if (version.to === null && version.from <= day && !rows.some(({ id }) => id === version.id)) version.to = day
    }
    return outcomes
  }

  add({ id, a, b, day }, change) {
    const own = { 1: {}, 2: { to: null }, 3: { previous_a: null, previous_b: null } }[this.type]
    return `${change} ${this.versions.push({ sk: this.versions.length + 1, id, a, b, from: day, ...own })}`
  }

  overwrite(row) {
    const version = this.versions.find(({ id }) => id === row.id)
    if (!version) return this.add(row, 'inserted')
    if (same(version, row) || row.day < version.from) return `unchanged ${version.sk}`
    for (const name of ['a', 'b']) {
      if (this.type === 3 && version[name] !== row[name]) version[`previous_${name}`] = version[name]
      version[name] = row[name]
    }
    version.from = row.day
    return `updated ${version.sk}`
  }

  keepHistory(row) {
    const history = this.versions.filter(({ id }) => id === row.id)
    const last = history.at(-1)
    if (!last) return this.add(row, 'inserted')
    const isCurrent = last.to === null
    if (isCurrent && row.day >= last.from && same(last, row)) return `unchanged ${last.sk}`
    const isEarly = row.day < (last.to ?? last.from)
    if (isEarly || (isCurrent && row.day === last.from && last.sk <= this.firstOfLoad)) {
      const held = history.findLast((each) => same(each, row) && each.from <= row.day && row.day <= (each.to ?? -1))
      if (held) return `unchanged ${held.sk}`
      if (isEarly) return 'late_row'
    }
    last.to ??= row.day
    return this.add(row, isCurrent ? 'updated' : 'inserted')
  }
}
