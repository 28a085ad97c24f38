import { flow } from 'millrace'
import { withNet } from './with-net.js'

await flow().from('-', { format: 'jsonl' }).map(withNet).to('-', { format: 'jsonl' }).run()
