import { type Declarations, type Declared, isMasked, isQuantity, maskOf, trims } from '../data/declared/declared.js'
import { defaultOf } from '../data/declared/read-column.js'
import { hasTimeOfDay } from '../data/mask/date-mask.js'
import { MaskError } from '../data/mask/pattern.js'
import { Problem } from '../data/problem.js'
import { type DeclarableType, declarableTypes, isMoment } from '../data/types.js'
import { Fault } from './errors.js'
import type { Zod } from './options.js'

const pentahoTypes = {
  String: 'text',
  Integer: 'int',
  Number: 'float',
  BigNumber: 'decimal',
  Date: 'date',
  Timestamp: 'timestamp',
  Boolean: 'bool',
  Binary: 'bytes',
} as const

export type TypeName = DeclarableType | keyof typeof pentahoTypes

export const typeNames = [...declarableTypes, ...Object.keys(pentahoTypes)] as TypeName[]

const LONGEST_MASK = 200
const LONGEST_FIELD = 1 << 20

const expectedType = `expected one of ${declarableTypes.join(', ')}`

const typeNamed = (name: TypeName) => (pentahoTypes as Record<string, DeclarableType>)[name] ?? (name as DeclarableType)

export const declaredShape = (z: Zod) => ({
  type: z.enum(typeNames, expectedType).optional(),
  mask: z
    .string('expected text; put the mask in quotes')
    .min(1, 'it is empty; in YAML, put a mask in quotes')
    .max(LONGEST_MASK)
    .optional(),
  position: z.int().min(0).max(LONGEST_FIELD).optional(),
  length: z.int().min(1).max(LONGEST_FIELD).optional(),
  precision: z.int().min(0).max(100).optional(),
  decimal: z.enum(['.', ',']).optional(),
  group: z
    .enum(['', ',', '.', ' ', '\u00a0', '\u202f', "'", '’', '_'], `expected one of , . ' _ or a space`)
    .optional(),
  currency: z
    .string()
    .regex(/^[^\d]{0,10}$/, 'expected a sign such as € or EUR')
    .optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  trim: z.enum(trims).optional(),
  nullValues: z.array(z.string()).optional(),
  default: z.union([z.string(), z.number(), z.boolean()]).optional(),
})

type Given = Omit<Declared, 'type'> & { type?: TypeName }

interface Issues {
  addIssue(issue: { code: 'custom'; path: string[]; message: string }): void
}

/** Gives a declaration in Millrace's own terms, and reports a mask or a default that cannot be used. */
export function checkDeclared(given: Given, issues: Issues): Declared {
  const declared = { ...given, type: given.type && typeNamed(given.type) }
  const report = (property: string, message: string) => issues.addIssue({ code: 'custom', path: [property], message })
  try {
    if (given.mask && !isMoment(declared.type) && !isQuantity(declared.type)) {
      throw new MaskError('only a number or a date has one; check type')
    }
    const mask = isMasked(declared) || isQuantity(declared.type) ? maskOf(declared) : undefined
    // Pentaho's Date may hold a time of day.
    if (given.type === 'Date' && Array.isArray(mask) && hasTimeOfDay(mask)) declared.type = 'timestamp'
    const value = defaultOf(declared, {})
    if (value instanceof Problem) report('default', value.message)
  } catch (thrown) {
    if (!(thrown instanceof MaskError)) throw thrown
    report(given.mask ? 'mask' : 'group', thrown.message)
  }
  return declared
}

/** The `columns` option. A format that places columns by it lists it among its own options too. */
export function declarations(z: Zod) {
  const declaration = z
    .union([z.enum(typeNames), z.strictObject(declaredShape(z))], expectedType)
    .transform((given, issues) => checkDeclared(typeof given === 'string' ? { type: given } : given, issues))
  return z.record(z.string(), declaration).default({} as Declarations)
}

/** A fault in one declaration, placed in its layout if it comes from one. */
export function faultIn(name: string, { where }: Declared, message: string, hint?: string): Fault {
  const excerpt = where === undefined ? undefined : { where, line: '', start: 0, end: 0 }
  return new Fault(message, { hint, path: ['columns', name], excerpt })
}

export const sourceColumns = (z: Zod) =>
  declarations(z).describe('Declares types and masks by column name. Every value of such a column is checked.')
