import { readdirSync, readFileSync } from 'node:fs'

interface Listed {
  id: number
  parent: number
  group: number
}

/** Only Linux has /proc, and a process may end while it is read. */
function readOr<T>(read: () => T, otherwise: T): T {
  try {
    return read()
  } catch {
    return otherwise
  }
}

function allProcesses(): Listed[] {
  const ids = readOr(() => readdirSync('/proc'), []).filter((name) => /^\d+$/.test(name))
  return ids.map((id) => {
    const stat = readOr(() => readFileSync(`/proc/${id}/stat`, 'utf8'), '')
    const [, parent, group] = stat.replace(/^.*\) /s, '').split(' ')
    return { id: Number(id), parent: Number(parent), group: Number(group) }
  })
}

/** Some process groups, and those that their members' descendants have started for themselves. */
export function groupsUnder(known: Iterable<number>): Set<number> {
  const groups = new Set(known)
  const processes = allProcesses()
  for (const group of groups) {
    const members = new Set(processes.filter((each) => each.group === group).map(({ id }) => id))
    for (const each of processes) if (members.has(each.parent)) groups.add(each.group)
  }
  return groups
}

export function signalGroups(groups: Iterable<number>, signal: NodeJS.Signals): void {
  for (const group of groups) readOr(() => process.kill(-group, signal), true)
}
