import type { ZodObject } from 'zod'
import type { Zod } from '../component/options.js'
import type { Component } from '../plan/spec.js'
import { byteSinkOptions, byteSourceOptions, sourceOptions } from '../plan/stage-options.js'

export type AnyFormat = Extract<Component, { reading: unknown }>

/** The schemas of all that a stage takes for its verb or connector: the part's own, then the engine's. */
export const schemasOfPart = (z: Zod, part: Exclude<Component, AnyFormat>): ZodObject[] =>
  part.kind === 'source' ? [part.options(z), sourceOptions(z)] : [part.options(z)]

/** The same for a format, in each direction. */
export function schemasOfFormat(z: Zod, format: AnyFormat): Record<'reading' | 'writing', ZodObject[]> {
  const [reading, writing] = [format.reading.options(z), format.writing.options(z)]
  return format.kind === 'format'
    ? { reading: [reading, byteSourceOptions(z, format)], writing: [writing, byteSinkOptions(z)] }
    : { reading: [reading], writing: [writing] }
}
