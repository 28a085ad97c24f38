#!/usr/bin/env node
import { CommanderError } from 'commander'
import { messageOf } from '../component/errors.js'
import { exitStatusOf, REFUSED } from './exit-status.js'
import { program } from './program.js'

try {
  await program().parseAsync()
} catch (thrown) {
  if (thrown instanceof CommanderError) process.exitCode = thrown.exitCode === 0 ? 0 : REFUSED
  // Exiting outright, since a reader that has stalled would keep a failed run's last write pending.
  else process.stderr.write(`${messageOf(thrown)}\n`, () => process.exit(exitStatusOf(thrown)))
}
