import highland from 'highland'
import { withNet } from '../flows/with-net.js'

// One write for each line would take most of the time.
highland(process.stdin)
  .split()
  .compact()
  .map((line) => `${JSON.stringify(withNet(JSON.parse(line)))}\n`)
  .batch(1000)
  .map((lines) => lines.join(''))
  .pipe(process.stdout)
