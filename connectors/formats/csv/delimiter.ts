import { Fault } from '../../../lib/component/errors.js'
import { type Cells, isBlank, usualWidth } from './header.js'
import { headerBelowTitle } from './title.js'

export const usualDelimiters = [',', ';', '\t', '|']

/** An input's first records, as one delimiter parts them. */
export interface Parting {
  delimiter: string
  records: readonly Cells[]
}

/** The parting that gives the most records the same several fields. A file of one column is read with the first. */
export function bestParting<P extends Parting>(partings: readonly P[]): P {
  const judged = partings.map((parting) => {
    const { records } = parting
    const [first = [], ...rest] = records.filter((cells) => !isBlank(cells))
    const { width, count } = usualWidth(records.filter((cells) => cells.length > 1))
    const isTable = width > 2 && count > 1 && count === rest.length
    const standsOnTop = first.length > 1 || isTable || headerBelowTitle(records) !== undefined
    return { parting, width, count: standsOnTop ? count : 0 }
  })
  const [best, second] = judged.sort((a, b) => b.count - a.count || (a.count > 0 ? b.width - a.width : 0))
  if (best.count > 1 && best.count === second?.count) {
    const [one, other] = [best, second].map(({ parting }) => JSON.stringify(parting.delimiter))
    throw new Fault(`both ${one} and ${other} part every line evenly`, { hint: 'Set delimiter (--delimiter).' })
  }
  return best.parting
}
