import { flow } from 'millrace'

const [input, condition] = process.argv.slice(2)
await flow().from(input).filter(condition).to('out.csv').run()
