import { duration, type Parsed, type Zod } from '../../lib/component/options.js'

/** `fetch` would refuse any other text too, but in a message that shows it. */
const headerValue = (z: Zod) =>
  z.coerce
    .string()
    .trim()
    .regex(/^[\t\x20-\x7e]*$/, 'expected one line of ASCII text')

function page(z: Zod) {
  const parameter = z.string().min(1)
  const path = z.string().min(1)
  const common = {
    limit: parameter.optional().describe('The parameter that is sent size.'),
    size: z.int().min(1).default(1000).describe('How many rows a page is asked to have.'),
    total: path.optional().describe('The path to the count of all rows, which the pages must add up to.'),
  }
  const first = (standard: number) => z.int().min(0).default(standard).describe('What the first page is sent.')
  return z.union(
    [
      z.strictObject({
        offset: parameter.describe('The parameter for the count of rows so far.'),
        first: first(0),
        ...common,
      }),
      z.strictObject({
        number: parameter.describe("The parameter for the page's number."),
        first: first(1),
        ...common,
      }),
      z.strictObject({
        cursor: parameter.describe('The parameter for the cursor.'),
        next: path.describe('The path to the next cursor in a reply.'),
        ...common,
      }),
      z.strictObject({
        link: z
          .union([z.literal(true), path])
          .describe('True for the Link header, or the path to the next URL in a reply.'),
        ...common,
      }),
      z.literal(false),
    ],
    'expected { offset }, { number }, { cursor, next }, { link } or false',
  )
}

export function httpOptions(z: Zod) {
  const value = z.union([z.string(), z.number(), z.bigint(), z.boolean(), z.date()])
  const auth = z.union(
    [
      z.strictObject({ username: z.string(), password: z.coerce.string().default('') }),
      z.strictObject({ token: headerValue(z) }),
    ],
    'expected { username, password } or { token }',
  )
  return z.strictObject({
    from: z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }),
    path: z
      .string()
      .refine((path) => !path.split(/[/\\]/).includes('..'), 'expected a path with no ..')
      .optional()
      .describe('Goes after the path of the location, as of a connection that several stages share.'),
    query: z
      .record(z.string(), z.union([value, z.array(value)]))
      .default({})
      .describe('Parameters for the URL. A list repeats the name.'),
    headers: z
      .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected the name of a header'), headerValue(z))
      .default({})
      .describe('Sent to the origin of the location, and to no other.'),
    auth: auth.optional().describe('{ username, password } for Basic authentication, or { token } for Bearer.'),
    rows: z.string().optional().describe('The path to the list of rows in a JSON reply, such as data.items.'),
    page: page(z)
      .optional()
      .describe('How to get the next page: { offset }, { number }, { cursor, next } or { link }.'),
    timeout: duration(z).default(60_000).describe('A server that says nothing for this long is having an outage.'),
    retryFor: duration(z)
      .optional()
      .describe('How long an outage is retried: 10s before the first reply, and 5m after.'),
  })
}

export type HttpOptions = Parsed<ReturnType<typeof httpOptions>>
export type Paging = Exclude<HttpOptions['page'], false | undefined>
