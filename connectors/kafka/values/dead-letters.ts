import { namesOf, type Schema } from '../../../lib/component/schema.js'
import type { Batch } from '../../../lib/data/batch.js'
import { readHeaders, writeHeaders } from '../../../lib/data/headers.js'
import { type Message, ORIGINAL_MESSAGE } from '../../../lib/data/messages.js'
import { objectsOf } from '../../../lib/data/objects.js'
import type { Values } from '../../../lib/data/vector.js'
import { rangesOf, writeCell } from './ranges.js'

/** Room for a batch's header, a record's lengths, and the headers that tell what went wrong. */
const OVERHEAD_BYTES = 2048
const LONGEST_MESSAGE = 300

/** Whether these are error rows that no stage has reshaped. */
export const areErrorRows = (schema: Schema): boolean =>
  Boolean(schema.hidden?.some(({ name }) => name === ORIGINAL_MESSAGE)) &&
  !schema.openAt &&
  `${namesOf(schema)}` === 'stage,code,message,source,position,record'

/** A failed record as it came, less what would keep it from fitting: first its value, then its headers and its key. */
function letterOf({ record, message, ...details }: Record<string, unknown>, original: Message | null, room: number) {
  const parts = {
    value: original ? original.value : Buffer.from(String(record)),
    headers: original?.headers ?? null,
    key: original?.key ?? null,
  }
  const omitted: string[] = []
  for (const name of ['value', 'headers', 'key'] as const) {
    if (Object.values(parts).reduce((sum, part) => sum + (part?.length ?? 0), 0) <= room) break
    parts[name] = null
    omitted.push(name)
  }
  const told = {
    ...details,
    message: String(message).slice(0, LONGEST_MESSAGE),
    ...(original && { topic: original.topic, partition: original.partition, offset: original.offset }),
    ...(omitted.length > 0 && { omitted }),
  }
  const own = parts.headers ? readHeaders(parts.headers, 0, parts.headers.length) : []
  const added = Object.entries(told).map(([name, value]) => [`millrace.${name}`, String(value)] as const)
  // A null value would delete the key's earlier letters from a compacted topic.
  return { key: parts.key, value: omitted.length > 0 ? '' : parts.value, headers: [...own, ...added] }
}

/** Error rows as the records that failed, with what went wrong in `millrace.*` headers. */
export function deadLetters(batch: Batch, maxBatchBytes: number) {
  const originals = (batch.hidden.get(ORIGINAL_MESSAGE) as Values).values as (Message | null)[]
  const letters = new Map(
    objectsOf(batch).map((row, i) => [
      batch.rows[i],
      letterOf(row, originals[batch.rows[i]], maxBatchBytes - OVERHEAD_BYTES),
    ]),
  )
  return {
    keys: rangesOf(batch, (out, row) => writeCell(out, letters.get(row)?.key)),
    values: rangesOf(batch, (out, row) => writeCell(out, letters.get(row)?.value)),
    headers: rangesOf(batch, (out, row) => writeHeaders(out, letters.get(row)?.headers ?? [])),
  }
}
