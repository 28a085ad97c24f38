import { createReadStream, createWriteStream } from 'node:fs'
import { format, parse } from 'fast-csv'
import highland from 'highland'

const isWanted = ({ total, region, order_dt, start_dt, end_dt }) =>
  Number(total) >= 250 && (region === 'EU' || region === 'UK') && order_dt >= start_dt && order_dt <= end_dt

highland(createReadStream(process.argv[2]).pipe(parse({ headers: true })))
  .filter(isWanted)
  .pipe(format({ headers: true, includeEndRowDelimiter: true }))
  .pipe(createWriteStream('out.csv'))
