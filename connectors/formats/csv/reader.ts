import { dialectReader } from './dialect-reader.js'
import { type RecordReader, readRecord } from './record.js'
import type { CsvLayout } from './syntax.js'

export const recordReader = ({ delimiter, dialect }: Pick<CsvLayout, 'delimiter' | 'dialect'>): RecordReader =>
  dialect ? dialectReader(dialect, delimiter) : (bytes, start, last) => readRecord(bytes, start, delimiter, last)
