// node examples/extending/flow.mjs
import { flow } from 'millrace'
import { countdown, every, screen, stars } from './parts.mjs'

await flow({ use: [countdown, stars, screen] })
  .from('countdown:10')
  .apply(every, { every: 3 })
  .derive({ bar: 'STARS(n)' })
  .to('screen')
  .run()
