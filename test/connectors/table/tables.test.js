// One suite, and one server, for both databases.
import t from 'tap'
import { onBothDatabases } from '../../support/databases.js'
import { contractCases } from './contract.js'
import { mishapCases } from './mishaps.js'
import { postgresCases } from './postgres.js'
import { propertyCases } from './properties.js'
import { sinkCases } from './sink.js'
import { sourceCases } from './source.js'
import { sqliteCases } from './sqlite.js'

t.setTimeout(300_000)

onBothDatabases(t, (t, fresh, server) => {
  t.setTimeout(300_000)
  const own = server ? postgresCases : sqliteCases
  for (const cases of [sourceCases, sinkCases, contractCases, propertyCases, own, mishapCases]) cases(t, fresh, server)
})
