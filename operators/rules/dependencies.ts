import { foldName, suggestName } from '../../lib/data/names.js'
import type { Findings } from './findings.js'
import type { Group } from './rule-set.js'

/** The groups as they were written, except that one is moved up ahead of the first that depends on it. */
export function inOrderOfDependence(groups: readonly Group[], findings: Findings): Group[] {
  const byId = new Map<string, Group>()
  for (const group of groups) {
    if (byId.has(foldName(group.id))) findings.add([...group.path, 'id'], `there is already a group ${group.id}`)
    else byId.set(foldName(group.id), group)
  }

  const ordered = new Map<Group, Group>()
  const waiting = new Set<Group>()
  function visit(group: Group): void {
    if (ordered.has(group)) return
    waiting.add(group)
    const dependsOn = group.dependsOn.flatMap(({ group: id, outcome }) => {
      const [other, path] = [byId.get(foldName(id)), [...group.path, 'dependsOn', id]]
      if (!other) return findings.add(path, `unknown group ${id}`, suggestName(id, idsOf(groups), 'groups')) ?? []
      if (waiting.has(other)) {
        const circle = idsOf([...waiting].slice([...waiting].indexOf(other)).concat(other))
        return findings.add(path, `groups depend on each other in a circle: ${circle.join(' → ')}`) ?? []
      }
      visit(other)
      return { group: other.id, outcome }
    })
    waiting.delete(group)
    ordered.set(group, { ...group, dependsOn })
  }
  for (const group of groups) visit(group)
  return [...ordered.values()]
}

const idsOf = (groups: readonly Group[]) => groups.map(({ id }) => id)
