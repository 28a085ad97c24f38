import { flow } from 'millrace'
import { workspace } from '../support/workspace.js'

export const yamlOf = (...lines) => `${lines.join('\n')}\n`

/** Runs small flows over files in one temporary folder. */
export function files(t, contents) {
  const space = workspace(t, contents)
  const placed = (options) => (options.layout ? { ...options, layout: space.path(options.layout) } : options)
  const start = (name, options, errors) =>
    flow('files', { errors: (rows) => void errors.push(...rows) }).from(space.path(name), placed(options))

  return {
    ...space,
    async rows(name, { chunkBytes, threads = 1, ...options } = {}) {
      const [rows, errors] = [[], []]
      await start(name, options, errors)
        .to((some) => void rows.push(...some))
        .run({ chunkBytes, threads })
      return { rows, errors, faults: errors.map(({ position, code }) => `${position} ${code}`) }
    },
    async copy(from, reading, to, writing, { change = (port) => port, ...running } = {}) {
      const errors = []
      await change(start(from, reading, errors))
        .to(space.path(to), placed(writing))
        .run({ threads: 1, ...running })
      return { text: space.read(to), errors }
    },
  }
}
