import t from 'tap'
import { scheduleOf } from '../../dist/lib/jobs/schedule.js'

const read = (schedule) => scheduleOf({ spec: { schedule }, params: new Map() })

/** When runs start, in UTC, if each takes `minutes`. */
async function starts(schedule, from, count, minutes = 1) {
  const next = await read(schedule)
  const times = [next(new Date(from), undefined)]
  while (times.length < count) times.push(next(new Date(+times.at(-1) + 60_000 * minutes), times.at(-1)))
  return times.map((time) => time.toISOString().slice(8, 16)).join(' ')
}

const inBrussels = (cron) => ({ cron, timeZone: 'Europe/Brussels' })

t.test('a nightly job runs once on the nights when the clocks change', async (t) => {
  t.equal(await starts(inBrussels('30 2 * * *'), '2027-03-27T00:00Z', 3), '27T01:30 28T01:00 29T00:30')
  t.equal(await starts(inBrussels('30 2 * * *'), '2027-10-30T00:00Z', 3), '30T00:30 31T00:30 01T01:30')
  t.equal(
    await starts(inBrussels('30 2 * * *'), '2027-10-31T01:10Z', 1),
    '01T01:30',
    'after a restart in that hour too',
  )
})

t.test('an hourly job keeps its beat through them', async (t) => {
  t.equal(await starts(inBrussels('0 * * * *'), '2027-03-27T23:30Z', 3), '28T00:00 28T01:00 28T02:00')
  t.equal(await starts(inBrussels('0 * * * *'), '2027-10-30T23:30Z', 3), '31T00:00 31T01:00 31T02:00')
})

t.test('the times that pass during a run are left out', async (t) => {
  t.equal(await starts('15m', '2027-01-01T00:07Z', 3, 20), '01T00:07 01T00:37 01T01:07')
  t.equal(await starts('*/15 * * * *', '2027-01-01T00:07Z', 3, 20), '01T00:15 01T00:45 01T01:15')
})

t.test('a schedule that cannot be kept is refused', async (t) => {
  for (const schedule of [
    '0s',
    '5 minutes',
    '61 * * * *',
    '0 0 30 2 *',
    '02:30',
    { cron: '@daily', timeZone: 'Mars' },
  ]) {
    await t.rejects(read(schedule), /^schedule: /, JSON.stringify(schedule))
  }
})
