import type { ZodObject } from 'zod'
import { declarations, sourceColumns } from '../component/declarations.js'
import type { Format } from '../component/format.js'
import type { Zod } from '../component/options.js'
import { declarableTypes } from '../data/types.js'
import { connectionsOption } from './connections.js'
import { JOB_FILE_VERSION } from './spec.js'

// The options that the engine itself takes, beside those of a stage's connector and format.

const typeName = (z: Zod) => z.enum(declarableTypes)

export function flowOptions(z: Zod) {
  const parameter = z.union([
    z.strictObject({ type: typeName(z), default: z.unknown().optional() }),
    z.custom((value) => typeof value !== 'object' || value === null || Array.isArray(value) || value instanceof Date),
  ])
  return z.strictObject({
    version: z
      .literal(JOB_FILE_VERSION, `this release reads version ${JOB_FILE_VERSION}`)
      .optional()
      .describe('Of the format of job files.'),
    name: z.string().min(1).optional().describe('Labels the metrics, and is the default Kafka group.'),
    params: z.record(z.string(), parameter).optional().describe('By name: a default, or { type, default }.'),
    connections: connectionsOption(z),
    errors: z.unknown().optional().describe('Where error rows go: a location, or to with its options.'),
    delivery: z
      .enum(['at-least-once', 'exactly-once'])
      .optional()
      .describe('For a Kafka group. The default is at-least-once.'),
    use: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .describe('Modules that export parts of your own.'),
    flow: z
      .array(z.record(z.string(), z.unknown(), 'expected a stage, such as "from: orders.csv"'))
      .describe('The stages.'),
  })
}

export const sourceOptions = (z: Zod) => z.strictObject({ columns: sourceColumns(z) })

const layout = (z: Zod) =>
  z.string().optional().describe("A YAML, CSV or .xlsx file that describes the file's fields and options.")

const format = (z: Zod) => z.string().optional().describe('The format, where the extension does not give it.')

export const textSourceOptions = (z: Zod) =>
  z.strictObject({
    format: format(z),
    layout: layout(z),
    maxRecordBytes: z
      .int()
      .min(1)
      .max(500 << 20)
      .default(64 << 20)
      .describe('A longer record fails the run.'),
    encoding: z.string().optional().describe('The text encoding, such as windows-1252. The default is UTF-8.'),
  })

export const byteSourceOptions = (z: Zod, { text }: Format) =>
  text ? textSourceOptions(z) : textSourceOptions(z).omit({ encoding: true })

export const byteSinkOptions = (z: Zod) =>
  z.strictObject({
    format: format(z),
    layout: layout(z),
    columns: declarations(z).describe('Gives columns a type and a mask to be written with.'),
  })

export const errorsOptions = (z: Zod): ZodObject =>
  z.strictObject({ max: z.int().min(0).optional().describe('One more error row than this fails the run.') })
