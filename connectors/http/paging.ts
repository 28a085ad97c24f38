import { Fault } from '../../lib/component/errors.js'
import { nearestName } from '../../lib/data/names.js'
import { isRow } from '../../lib/data/objects.js'
import type { Reply } from './client.js'
import type { Paging } from './options.js'

/** A page that has been read to its end. */
export interface Page {
  reply: Reply
  /** The reply's JSON, less the rows. */
  envelope: unknown
  rows: number
}

/** The values of some JSON by their dotted paths. A key may itself have dots, as `@odata.nextLink` does. */
export function valuesByPath(json: unknown, prefix = '', found = new Map<string, unknown>()): Map<string, unknown> {
  for (const [key, value] of Object.entries(isRow(json) ? json : {})) {
    found.set(prefix + key, value)
    valuesByPath(value, `${prefix}${key}.`, found)
  }
  return found
}

function nextInHeader({ headers }: Reply): string | undefined {
  const links = (headers.get('link') ?? '').matchAll(/<([^>]*)>((?:"[^"]*"|[^<"])*)/g)
  const isNext = (params: string) => /;\s*rel\s*=\s*("([^"]*\s)?next(\s[^"]*)?"|next\s*([;,]|$))/i.test(params)
  return Array.from(links).find(([, , params]) => isNext(params))?.[1]
}

function morePagesFollow(advice: string): Fault {
  const hint = `${advice} to read them all, or page: false for this one alone.`
  return new Fault('the reply says that more pages follow', { hint })
}

export function refuseUnaskedPages(reply: Reply): void {
  if (nextInHeader(reply) !== undefined) throw morePagesFollow('Set page: { link: true }')
}

const pointsOn = /(^|\.)(next_?(page)?_?(url|link|cursor|token)?|has_?(more|next_?(page)?))$/i
const countsAll = /(^|\.)(row_?count|total_?(count|rows|results))$/i

/** For a query with no `page`, whose reply has one of the usual signs that it is only the first. */
export function refuseFirstOfMany({ envelope, rows }: Page): void {
  for (const [path, value] of valuesByPath(envelope)) {
    if (pointsOn.test(path) ? value : countsAll.test(path) && Number(value) > rows) {
      throw morePagesFollow(`See its ${path}. Set page`)
    }
  }
}

/** Goes from page to page, and sees to it that they add up. */
export class Pager {
  private pages = 0
  private rows = 0
  private total?: number
  private readonly followed = new Set<string>()

  constructor(
    private readonly base: URL,
    private readonly paging: Paging,
    private readonly note: (message: string) => void,
  ) {}

  first(): URL {
    return this.urlWith(this.counter())
  }

  /** Gives nothing after the last page. */
  after(page: Page): URL | undefined {
    this.pages++
    this.rows += page.rows
    this.checkTotal(page)
    const next = this.next(page)
    if (!next && this.total !== undefined && this.rows !== this.total) {
      const hint = 'The result may have changed meanwhile. Run again, with an order in which new rows come last.'
      throw new Fault(`the pages have ${this.rows} rows, but ${this.paging.total} says ${this.total}`, { hint })
    }
    return next
  }

  private next(page: Page): URL | undefined {
    const { paging } = this
    if ('offset' in paging || 'number' in paging) {
      // A short page is not the last, since a server may have a smaller limit of its own.
      const isLast = page.rows === 0 || (this.total !== undefined && this.rows >= this.total)
      return isLast ? undefined : this.urlWith(this.counter())
    }
    const path = 'cursor' in paging ? paging.next : paging.link
    const pointer = path === true ? nextInHeader(page.reply) : this.pointerAt(path, page)
    if (!pointer) return undefined
    if (this.followed.has(pointer)) {
      // Some servers end by pointing to the empty page that they have just sent.
      if (page.rows === 0) return undefined
      throw new Fault('the pages go round in a circle', { hint: 'Check the names under page.' })
    }
    this.followed.add(pointer)
    return 'cursor' in paging ? this.urlWith({ [paging.cursor]: pointer }) : new URL(pointer, page.reply.url)
  }

  private counter(): Record<string, number> {
    const { paging } = this
    if ('offset' in paging) return { [paging.offset]: paging.first + this.rows }
    return 'number' in paging ? { [paging.number]: paging.first + this.pages } : {}
  }

  private urlWith(parameters: Record<string, string | number>): URL {
    const { limit, size } = this.paging
    const url = new URL(this.base)
    for (const [name, value] of Object.entries({ ...(limit && { [limit]: size }), ...parameters })) {
      url.searchParams.set(name, String(value))
    }
    return url
  }

  /** A last page may leave its pointer out, but so does a slip in the path, which would lose every later page. */
  private pointerAt(path: string, { envelope }: Page): string | undefined {
    const values = valuesByPath(envelope)
    const value = values.get(path)
    if (value === undefined && this.pages === 1) {
      const texts = Array.from(values.keys()).filter((each) => typeof values.get(each) === 'string')
      const meant = nearestName(path, texts)
      if (meant) throw new Fault(`the reply has no ${path}`, { hint: `Did you mean ${meant}?`, path: ['page'] })
      this.note(`the first reply has no ${path}, so it is the only page`)
    }
    if (value === undefined || value === null || value === false) return undefined
    if (typeof value !== 'object' && value !== true) return String(value)
    throw new Fault(`${path} in the reply is not text or a number`, { hint: 'Check the path.', path: ['page'] })
  }

  private checkTotal({ envelope }: Page): void {
    const path = this.paging.total
    if (path === undefined) return
    const given = valuesByPath(envelope).get(path)
    if (given === undefined && this.total !== undefined) return
    if (!/^\d+$/.test(String(given))) {
      throw new Fault(`the reply has no count at ${path}`, { hint: 'Check the path.', path: ['page', 'total'] })
    }
    if (this.total !== undefined && this.total !== Number(given)) {
      const hint = 'Rows may have moved between pages. Run again, or ask for a result that does not change.'
      throw new Fault(`${path} went from ${this.total} to ${given} while the pages were read`, { hint })
    }
    this.total = Number(given)
  }
}
