import { resolve } from 'node:path'
import { Fault } from '../../../lib/component/errors.js'
import type { SinkHost, Writer } from '../../../lib/component/sink.js'
import type { Piece, Split, SplitValues } from '../../../lib/component/split.js'
import { isGzipped } from '../gzip-member.js'
import { inLanes } from '../in-lanes.js'
import { finalPath } from '../paths.js'
import type { FileOptions } from '../sink-options.js'
import { claimer, type Target } from './claims.js'
import { Drafts } from './drafts.js'
import { appendedFiles, type FileSet } from './file-set.js'
import { Namer } from './namer.js'
import { parseTemplate } from './template.js'

async function openFiles(base: string, rest: string, { roll = {} }: FileOptions, host: SinkHost) {
  if (!host.endless) return new Drafts(isGzipped(rest), host.signal)
  const { Appender, sideFolder } = await import('../append/appender.js')
  const appender = await Appender.open(sideFolder(base, rest), roll, host)
  return appender && appendedFiles(appender)
}

/** Writes a file for each value. Gives nothing if another run is adding to the same files. */
export async function splittingWriter(
  path: string,
  options: FileOptions,
  split: Split,
  host: SinkHost,
): Promise<Writer<Piece[]> | undefined> {
  const template = parseTemplate(path)
  const base = await finalPath(resolve(host.directory, template.base))
  const namer = new Namer(base, template.names)
  const claim = await claimer(options.to, split, host)
  const targets = new Map<string, Target>()

  async function targetsOf(outputs: readonly SplitValues[]): Promise<Target[]> {
    const paths: string[] = []
    // Names are given in order, as the first of two that differ only in letter case keeps its spelling.
    for (const values of outputs) paths.push(await namer.pathOf(values))
    const unclaimed = paths.filter((each) => !targets.has(each))
    if (targets.size + unclaimed.length > options.maxFiles) {
      const hint = 'Split by a column with fewer values, or partition it and write {_link}, or raise maxFiles.'
      throw new Fault(`${options.to} makes more than ${options.maxFiles} files`, { hint })
    }
    await inLanes(unclaimed, async (each) => targets.set(each, await claim(each)))
    return paths.map((each) => targets.get(each) as Target)
  }

  const files: FileSet | undefined = await openFiles(base, template.rest, options, host)
  if (!files) return undefined
  // A clash among the files that are certain refuses the flow before any row has moved.
  await targetsOf(split.certain).catch(async (thrown) => {
    await files.abort(thrown)
    throw thrown
  })
  return {
    async write(pieces) {
      const heads = pieces.filter(({ begins }) => begins)
      const begun = await targetsOf(heads.map(({ begins }) => begins as SplitValues))
      for (const [at, target] of begun.entries()) await files.begin(target, heads[at].bytes)
      await files.write(pieces.filter(({ begins }) => !begins))
    },
    prepare: (at) => files.prepare(at),
    commit: (at) => files.commit(at),
    abort: (reason) => files.abort(reason),
  }
}
