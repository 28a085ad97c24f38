import { millisecondsOf, type Zod } from '../../lib/component/options.js'

/** When a file is put aside for a new one, in bytes and in milliseconds. */
export interface Roll {
  size?: number
  age?: number
}

function bytesOf(size: unknown): number {
  if (typeof size === 'number') return size
  const [, count, prefix = '', binary] = /^(\d+(?:\.\d+)?) ?(?:([kKMGT])(i)?)?B$/.exec(String(size)) ?? []
  return Number(count) * (binary ? 1024 : 1000) ** ['', 'K', 'M', 'G', 'T'].indexOf(prefix.toUpperCase())
}

export function rollOption(z: Zod) {
  const amount = (read: (given: unknown) => number, expected: string) =>
    z
      .union([z.number(), z.string()])
      .refine((given) => read(given) > 0, expected)
      .transform(read)
      .optional()
  const inFull = z
    .strictObject(
      {
        size: amount(bytesOf, 'expected bytes, or a size such as 100MB'),
        age: amount(millisecondsOf, 'expected milliseconds, or a duration such as 1h'),
      },
      'expected a size such as 100MB, an age such as 1h, or both under size and age',
    )
    .refine(({ size, age }) => size ?? age, 'expected size, age or both')
  // Text with a unit says which of the two it is.
  const spelledOut = (given: unknown) =>
    typeof given === 'string' && /\D$/.test(given) ? { [/b$/i.test(given) ? 'size' : 'age']: given } : given
  return z.preprocess(spelledOut, inFull)
}

/** What a rolled file has before its extension. It sorts by time, and ahead of the file that is being written. */
export const rollStamp = (time: number): string => `-${new Date(time).toISOString().replace(/[-:.]/g, '')}`
