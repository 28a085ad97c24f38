import type { Command } from 'commander'
import { addRunFlags } from '../flags.js'

export function addProfileCommand(millrace: Command): void {
  addRunFlags(millrace.command('profile'))
    .description('Shows the type, nulls, range and commonest values of each column.')
    .argument('[input]', 'A location.', '-')
    .option('--json', 'Prints every figure as JSON.')
    .option('--layout <file>', 'Writes the names and types as a layout, in YAML.')
    .action(async (input, flags, command) => (await import('../profile/input.js')).profileInput(input, flags, command))
}
