import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import * as calendar from '../../dist/lib/data/calendar.js'
import { property } from './property.js'

const DAY = 86_400_000

t.test('every day from year 1 to 9999 agrees with Date', async (t) => {
  const wrong = []
  const date = new Date(0)
  for (let days = calendar.FIRST_DAY; days <= calendar.LAST_DAY && wrong.length < 5; days++) {
    date.setTime(days * DAY)
    const { year, month, day } = calendar.civilDate(days)
    const agrees = year === date.getUTCFullYear() && month === date.getUTCMonth() + 1 && day === date.getUTCDate()
    if (!agrees || calendar.dayNumber(year, month, day) !== days) wrong.push(date.toISOString())
  }
  t.same(wrong, [])
  t.same([calendar.FIRST_DAY, calendar.LAST_DAY].map(calendar.formatDate), ['0001-01-01', '9999-12-31'])
})

const year = fc.oneof(fc.integer({ min: 100, max: 9999 }), fc.constantFrom(1900, 2000, 2024))

property(t, 'a date is real if Date keeps it as it is', [year, fc.nat(13), fc.nat(32)], (year, month, day) => {
  const date = new Date(Date.UTC(year, month - 1, day))
  assert.equal(calendar.isRealDate(year, month, day), date.getUTCMonth() === month - 1 && date.getUTCDate() === day)
})

const day = fc.integer({ min: calendar.FIRST_DAY, max: calendar.LAST_DAY })

property(t, 'timestamps split and print as Date does', [day, fc.nat(DAY - 1)], (days, millis) => {
  const timestamp = calendar.timestampOf(days, millis * 1000)
  assert.deepEqual(calendar.splitTimestamp(timestamp), { days, micros: millis * 1000 })
  assert.equal(calendar.formatTimestamp(timestamp), new Date(days * DAY + millis).toISOString().replace('.000', ''))
})
