import type pg from 'pg'
import { Refusal, type TableColumn } from '../../../lib/component/table.js'
import type { Batch } from '../../../lib/data/batch.js'
import type { Fail } from '../../../lib/data/problem.js'
import { listOf, type Parcel } from '../connection.js'
import { copyText } from './copy-text.js'
import type { Link } from './link.js'

const COPY_DATA = 0x64
const COPY_DONE = 0x63

function headOf(code: number, length: number): Buffer {
  const head = Buffer.alloc(5, code)
  head.writeInt32BE(4 + length, 1)
  return head
}

/**
 * Runs statements that include one COPY FROM STDIN. Its data follows them at once, so that the server never waits for
 * this thread. The protocol has a server ignore such data if the COPY has failed by then.
 */
function copyIn(client: pg.Client, sql: string, bytes: Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    const exchange = {
      submit(connection: pg.Connection) {
        const { stream } = connection
        stream.cork()
        connection.query(sql)
        for (const part of [headOf(COPY_DATA, bytes.length), bytes, headOf(COPY_DONE, 0)]) stream.write(part)
        stream.uncork()
      },
      handleCopyInResponse() {},
      handleCommandComplete() {},
      handleError: reject,
      handleReadyForQuery: () => resolve(),
    }
    client.query(exchange)
  })
}

export function pack(link: Link, columns: readonly TableColumn[], batch: Batch, fail: Fail): Parcel {
  const { rows, ends, bytes } = copyText(columns, batch, fail)
  return {
    rows,
    async send({ into, onward = [] }, from, to) {
      const copy = `COPY ${into} (${listOf(columns)}) FROM STDIN`
      const sql = ['SAVEPOINT millrace_rows', copy, ...onward, 'RELEASE millrace_rows'].join('; ')
      try {
        await link.use((client) => copyIn(client, sql, bytes.subarray(ends[from], ends[to])))
      } catch (thrown) {
        if (thrown instanceof Refusal)
          await link.use((client) => client.query('ROLLBACK TO millrace_rows; RELEASE millrace_rows'))
        throw thrown
      }
    },
  }
}
