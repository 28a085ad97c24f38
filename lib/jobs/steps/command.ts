import { basename } from 'node:path'
import type { Zod } from '../../component/options.js'
import { argumentList, checkProgram, programOptions, runProgram } from '../children/program.js'
import { defineStepKind } from '../step-kind.js'

export const commandOptions = (z: Zod) =>
  z.strictObject({
    command: argumentList(z)
      .transform((items) => items.flat())
      .refine(([program]) => program, 'expected a program first')
      .describe('A program and its arguments. No shell sees them.'),
    ...programOptions(z).shape,
  })

export const command = defineStepKind({
  summary: 'Runs a program, and fails unless it exits with status 0.',
  options: commandOptions,
  makes: 'anything',
  words: (argv) => (Array.isArray(argv) ? basename(String(argv[0]).split(' ')[0]) : ''),
  check: async (options, checking) => checkProgram(options.command[0], options, checking),
  run: (options, attempt) => runProgram(options.command, options, attempt),
})
