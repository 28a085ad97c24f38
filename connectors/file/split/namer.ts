import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { ifAbsent } from '../../../lib/component/errors.js'
import type { SplitValues } from '../../../lib/component/split.js'
import { foldPath, spellName } from './spell.js'
import type { NameTemplate } from './template.js'

/** The names in one folder, those still to be made included. */
interface Listing {
  exact: Set<string>
  folded: Set<string>
}

/**
 * Gives values their paths. Where a folder has a name already in another letter case, the newcomer's gets a digest.
 * That is done on every system, so that the files can be copied to any other.
 */
export class Namer {
  private readonly listings = new Map<string, Listing>()

  constructor(
    private readonly base: string,
    private readonly names: readonly NameTemplate[],
  ) {}

  async pathOf(values: SplitValues): Promise<string> {
    let path = this.base
    for (const template of this.names) {
      path = join(path, template.columns.length > 0 ? await this.nameIn(path, template, values) : template.texts[0])
    }
    return path
  }

  private async nameIn(folder: string, template: NameTemplate, values: SplitValues): Promise<string> {
    const { exact, folded } = this.listings.get(folder) ?? (await this.list(folder))
    const plain = spellName(template, values)
    if (exact.has(plain)) return plain
    const name = folded.has(foldPath(plain)) ? spellName(template, values, true) : plain
    exact.add(name)
    folded.add(foldPath(name))
    return name
  }

  private async list(folder: string): Promise<Listing> {
    const names = await readdir(folder).catch(ifAbsent([]))
    const listing = { exact: new Set(names), folded: new Set(names.map(foldPath)) }
    this.listings.set(folder, listing)
    return listing
  }
}
