import { flow } from 'millrace'
import { withNet } from './with-net.js'

await flow().from('-').map(withNet).to('-').run()
