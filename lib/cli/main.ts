import { CommanderError } from 'commander'
import { messageOf } from '../component/errors.js'
import { exitStatusOf, REFUSED } from './exit-status.js'
import { program } from './program.js'

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError) process.exitCode = thrown.exitCode === 0 ? 0 : REFUSED
  // Exiting outright, since a reader that has stalled would keep a failed run's last write pending.
  else process.stderr.write(`${messageOf(thrown)}\n`, () => process.exit(exitStatusOf(thrown)))
}

/** Node would otherwise end with status 0, as if the run had. */
const stalled = () => fail(new Error('the run is waiting for a promise that nothing is left to settle'))

process.once('beforeExit', stalled)
program()
  .parseAsync()
  .catch(fail)
  .finally(() => process.off('beforeExit', stalled))
