import type { Zod } from '../../lib/component/options.js'

export type Scheme = 'sqlite' | 'postgres' | 'postgresql'

export const formOf = (scheme: Scheme): string =>
  scheme === 'sqlite' ? 'sqlite:path' : `${scheme}://user@host:5432/database`

export const tableOption = (z: Zod) => z.string().min(1).describe('name or schema.name, in any letter case.')
