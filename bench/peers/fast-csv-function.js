import { format, parse } from 'fast-csv'
import highland from 'highland'
import { withNet } from '../flows/with-net.js'

highland(process.stdin.pipe(parse({ headers: true })))
  .map(withNet)
  .pipe(format({ headers: true, includeEndRowDelimiter: true }))
  .pipe(process.stdout)
