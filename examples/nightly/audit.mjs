import { defineTask } from 'millrace'

export default defineTask({
  name: 'audit',
  summary: 'Records how many sales a batch has brought.',
  settings: (z) => z.strictObject({ by: z.string().describe('Who is recorded as the loader.') }),
  async run({ settings, params, database }) {
    await database.execute('INSERT INTO audit VALUES (:by, :rollup.batch, :load.rows)', { ...params, ...settings })
  },
})
