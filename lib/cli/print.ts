import { codeOf } from '../component/errors.js'

/** Writes a line to standard output, whose reader may be `head`. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const settle = (error?: Error | null) => (error && codeOf(error) !== 'EPIPE' ? reject(error) : resolve())
    process.stdout.on('error', settle).write(`${text}\n`, settle)
  })
}
