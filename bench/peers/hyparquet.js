// The reference filter from Parquet to CSV, or CSV to Parquet, with the libraries used directly, a row group at a time.
import { createReadStream, createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet'
import { fileWriter, ParquetWriter } from 'hyparquet-writer'
import { compressSync, uncompressSync } from 'snappy'
import { csvLine, isWanted, orderBlocks } from './typed-orders.js'

async function filter(path) {
  const file = await asyncBufferFromFile(path)
  const metadata = await parquetMetadataAsync(file)
  const compressors = { SNAPPY: (bytes) => uncompressSync(bytes, { asBuffer: true }) }
  const parsers = { dateFromDays: (days) => days }
  const days = []
  const dayText = (day) => (days[day] ??= new Date(day * 86_400_000).toISOString().slice(0, 10))
  async function* lines() {
    yield csvLine(metadata.schema.slice(1).map(({ name }) => name))
    let rowEnd = 0
    for (const group of metadata.row_groups) {
      const rowStart = rowEnd
      rowEnd += Number(group.num_rows)
      const orders = await parquetReadObjects({ file, metadata, compressors, parsers, rowStart, rowEnd })
      const lineOf = (order) =>
        csvLine(Object.values(order).map((cell, i) => (i >= 5 && i <= 7 ? dayText(cell) : cell)))
      yield orders.filter(isWanted).map(lineOf).join('')
    }
  }
  await pipeline(lines, createWriteStream('out.csv'))
}

const long = [{ type: 'INT64' }, BigInt]
const text = [{ type: 'BYTE_ARRAY', converted_type: 'UTF8' }, (cell) => cell || null]
const day = [{ type: 'INT32', converted_type: 'DATE' }, (cell) => Date.parse(cell) / 86_400_000]
const money = [{ type: 'INT64', converted_type: 'DECIMAL', precision: 18, scale: 2 }, Number]
const types = [long, long, text, text, text, day, day, day, money, money, text]

async function convert(path) {
  let writer
  for await (const { names, rows } of orderBlocks(createReadStream(path, 'utf8'), 100_000)) {
    const fields = names.map((name, i) => ({ name, repetition_type: 'OPTIONAL', ...types[i][0] }))
    const schema = [{ name: 'schema', num_children: names.length }, ...fields]
    writer ??= new ParquetWriter({ writer: fileWriter('out.parquet'), schema, compressors: { SNAPPY: compressSync } })
    const columnData = names.map((name, i) => ({ name, data: rows.map((row) => types[i][1](row[i])) }))
    await writer.write({ columnData, rowGroupSize: rows.length })
  }
  await writer.finish()
}

await { filter, convert }[process.argv[2]](process.argv[3])
