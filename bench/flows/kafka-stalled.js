import { flow } from 'millrace'

// It runs long enough to reach full speed, with its workers started, and then never takes another row.
let rows = 0
const stalling = (some) => {
  rows += some.length
  return rows > 200_000 ? new Promise(() => {}) : undefined
}
await flow('stalled').from(process.argv[2]).filter('total >= 250').to(stalling).run()
