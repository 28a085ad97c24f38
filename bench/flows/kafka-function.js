import { flow } from 'millrace'
import { withNet } from './with-net.js'

const [broker, input, output] = process.argv.slice(2)
await flow(output).from(`kafka://${broker}/${input}?stop=end`).map(withNet).to(`kafka://${broker}/${output}`).run()
