import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { glob, isDynamicPattern } from 'tinyglobby'
import { Fault } from '../../component/errors.js'
import { textsIn } from '../../data/texts.js'
import { fill, type Params, resolveParams } from '../../plan/params.js'
import type { FlowSpec } from '../../plan/spec.js'
import type { Options } from '../protocol.js'

/** Any other option may be a path, for all that the console knows. */
const neverPaths = new Set(
  `label filter route derive aggregate select drop profile query
  columns headers delimiter quote escape comment nullValues`.split(/\s+/),
)
const MOST_LINKS = 40

/** Follows links, also in a path whose end is not there yet. */
function realPathOf(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync(path)
  const folder = realPathOf(dirname(path), links)
  const real = join(folder, basename(path))
  try {
    const isLink = links < MOST_LINKS && lstatSync(real).isSymbolicLink()
    return isLink ? realPathOf(resolve(folder, readlinkSync(real)), links + 1) : real
  } catch {
    return real
  }
}

function isOutside(directory: string, path: string): boolean {
  const way = relative(realPathOf(directory), realPathOf(resolve(directory, path)))
  return way.split(sep)[0] === '..' || isAbsolute(way)
}

/** The paths that a location may stand for. */
async function pathsIn(location: string, directory: string): Promise<string[]> {
  const unescaped = location.replace(/%(2e|2f|5c)/gi, decodeURIComponent)
  // A path may also stand after a scheme, in a query, or among the choices of a glob.
  const pieces = unescaped.replace(/^(sqlite|file):/i, '').split(/[{,(|=]/)
  const written = [unescaped, ...pieces].map((path) => path.replace(/[}),|].*/s, ''))
  if (!isDynamicPattern(location) || written.some((path) => isOutside(directory, path))) return written
  return glob(location, { cwd: directory, expandDirectories: false })
}

function paramsOf(job: Options, given: Options): Params {
  const each = Object.entries((job.params as FlowSpec['params']) ?? {}).flatMap(([name, spec]) => {
    try {
      return [...resolveParams({ [name]: spec }, { [name]: given[name] }, true)]
    } catch {
      return []
    }
  })
  return new Map(each)
}

/** Every text of a job that could name a file, as a run would see it, with the way that it is written. */
function locationsIn(job: Options, given: Options): Map<string, string> {
  const params = paramsOf(job, given)
  const found = new Map<string, string>()
  for (const [text, path] of textsIn(job)) {
    const stagesAt = path[0] === 'steps' ? 2 : 0
    if (path[0] === 'params' || (path[stagesAt] === 'flow' && neverPaths.has(path[stagesAt + 2]))) continue
    // A reference that has no value here, such as to a step's output, may still be followed by a way out.
    const filled = text.replace(/\$?\$\{[^}]*\}/g, (reference) => {
      try {
        return String(fill({ reference }, params).reference)
      } catch {
        return 'unknown'
      }
    })
    if (!(path[stagesAt + 2] === 'rules' && path[stagesAt + 3] === 'groups')) found.set(filled, text)
  }
  return found
}

/** Refuses a job that names a file outside its folder, unless the file on disk names it too. */
export async function refuseForeignFiles(edited: Options, saved: Options, directory: string, params: Options) {
  const own = locationsIn(saved, params)
  for (const [location, written] of locationsIn(edited, params)) {
    if (own.has(location) || !(await pathsIn(location, directory)).some((path) => isOutside(directory, path))) continue
    const hint =
      'The console adds only files in that folder. To use another, write its path in the job file and reload.'
    throw new Fault(`${written} is outside the job’s folder`, { hint })
  }
}
