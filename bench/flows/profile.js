import { writeFileSync } from 'node:fs'
import { flow } from 'millrace'

const { stages } = await flow().from(process.argv[2]).profile('*', { id: 'profile' }).to('discard').run()
const { columns } = stages.find(({ id }) => id === 'profile').profile
writeFileSync('out.json', JSON.stringify(columns.map((column) => ({ ...column, nulls: column.nullPercentage }))))
