import { existsSync, readFileSync } from 'node:fs'
import Libsql from 'libsql'
import { load } from 'millrace'
import { stringify } from 'yaml'
import { workspace } from '../support/workspace.js'

export const sh = (script, ...args) => ['sh', '-c', script, 'sh', ...args]
export const log = (text) => sh('echo "$1" >> log.txt', text)
export const quickly = (times) => ({ times, delay: 1 })
export const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.01; done`

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

export function querySqlite(path, sql) {
  const database = new Libsql(path)
  try {
    return /^SELECT/.test(sql) ? database.prepare(sql).all() : void database.exec(sql)
  } finally {
    database.close()
  }
}

/** A folder with `job.yaml` in it, given as text or as data. */
export function jobSpace(t, spec, files) {
  const space = workspace(t, files)
  const save = (given, name = 'job.yaml') => space.write(name, typeof given === 'string' ? given : stringify(given))
  const job = () => load(space.path('job.yaml'))
  save(spec)
  return {
    ...space,
    save,
    has: (name) => existsSync(space.path(name)),
    lines: (name = 'log.txt') => (existsSync(space.path(name)) ? space.read(name).trimEnd().split('\n') : []),
    sqlite: (sql, name = 'dw.db') => querySqlite(space.path(name), sql),
    run: async (options) => (await job()).run(options),
    check: async (options) => (await job()).check(options),
    history: async (options) => (await job()).history(options),
  }
}

export const byStep = ({ steps }, field) => Object.fromEntries(steps.map((step) => [step.id, step[field]]))
