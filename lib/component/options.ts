import type { z } from 'zod'
import { Fault } from './errors.js'

/** Components are handed zod, so that worker threads, which validate nothing, never load it. */
export type Zod = typeof z

/** One schema gives a component's option types, their validation and their help. Paths start from `directory`. */
export type OptionsOf<Shape extends z.ZodObject> = (z: Zod, directory?: string) => Shape

/** Options after validation, with their defaults filled in. */
export type Parsed<Shape extends z.ZodObject> = z.output<Shape>

/** Milliseconds, or text such as `3s`. */
export type Duration = number | `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`

const unitMilliseconds: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

/** Gives NaN for anything but a duration. */
export function millisecondsOf(duration: unknown): number {
  const [, count, unit = 'ms'] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)?$/.exec(String(duration)) ?? []
  return Number(count) * unitMilliseconds[unit]
}

export const duration = (z: Zod) =>
  z
    .union([z.number(), z.string()])
    .refine((value) => millisecondsOf(value) >= 0, 'expected milliseconds, or a duration such as 3s')
    .transform(millisecondsOf)

export const userFunction = <F>(z: Zod) => z.custom<F>((value) => typeof value === 'function', 'expected a function')

/** One name, or a list of them. */
export const columnList = (z: Zod) =>
  z
    .union([z.string(), z.array(z.string()).min(1)], 'expected a column or a list of them')
    .transform((given) => [given].flat())

export const nullOrder = (z: Zod) =>
  z.enum(['first', 'last']).optional().describe('Ranks null below or above every value, so no comparison is unknown.')

/**
 * Reads the options after a location's `?`, and gives the location without them under `verb`. Those listed in `notText`
 * are numbers or booleans.
 */
export const optionsInQuery =
  (verb: 'from' | 'to', notText: readonly string[]) =>
  (location: string): Record<string, unknown> => {
    const [address, query] = location.split(/\?(.*)/s)
    const options = Array.from(new URLSearchParams(query), ([name, text]) => {
      if (/^(sasl|password|token)/.test(name)) throw new Fault(`${name} is a secret`, { hint: 'Give it as an option.' })
      return [
        name,
        notText.includes(name) && /^(true|false|(0|[1-9]\d*)(\.\d+)?)$/.test(text) ? JSON.parse(text) : text,
      ]
    })
    return { ...Object.fromEntries(options), [verb]: address }
  }
