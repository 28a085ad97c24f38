import { Stream } from 'node:stream'

function ignore(): void {}

/**
 * A stream may fail before the run reaches it, as one of a missing file does, and with no listener that would bring
 * down the process. It keeps its error, which the run then reports.
 */
export function deferErrorsOf(end: unknown): void {
  // Standard output and error outlive the run, so they get no listener that would stay.
  if (!(end instanceof Stream) || end === process.stdout || end === process.stderr) return
  end.off('error', ignore).on('error', ignore)
}
