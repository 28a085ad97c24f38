// The reference filter as a hand-written loop: large reads, no streams, and the lines that pass written as they came.
import { openSync, readSync, writeSync } from 'node:fs'

const [input, output] = [openSync(process.argv[2]), openSync('out.jsonl', 'w')]
const buffer = Buffer.allocUnsafe(1 << 20)
for (let kept = 0; ; ) {
  const count = readSync(input, buffer, kept, buffer.length - kept)
  if (count === 0) break
  const end = buffer.lastIndexOf(0x0a, kept + count - 1)
  let passed = ''
  for (const line of buffer.toString('utf8', 0, end).split('\n')) {
    const { total, region, order_dt, start_dt, end_dt } = JSON.parse(line)
    const isInWindow = order_dt >= start_dt && order_dt <= end_dt
    if (total >= 250 && (region === 'EU' || region === 'UK') && isInWindow) passed += `${line}\n`
  }
  writeSync(output, passed)
  kept = buffer.copy(buffer, 0, end + 1, kept + count)
}
