// A commit's metadata lists the fields that the flow named, so that a restart need not find a rare one in its sample.

const PREFIX = 'millrace 1 '
/** Brokers take 4096 characters by default. */
const LONGEST = 4000

export function metadataOf(fields: readonly string[]): string {
  let listed = fields
  while (PREFIX.length + JSON.stringify(listed).length > LONGEST) listed = listed.slice(0, listed.length >> 1)
  return PREFIX + JSON.stringify(listed)
}

/** Other programs may have committed for the group, with any text. */
export function fieldsIn(metadata: string): string[] {
  try {
    return metadata.startsWith(PREFIX) ? Array.from(JSON.parse(metadata.slice(PREFIX.length)), String) : []
  } catch {
    return []
  }
}
