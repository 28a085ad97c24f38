import { useEffect, useState } from 'react'
import type { Calls } from '../protocol.js'

/** A changed rule set, with the version of the file that it was made from. */
export type RuleDraft = Calls['saveRules']['request']

/** The rule sets that were changed and not saved, by their names. Only the page has them. */
export function useRuleDrafts() {
  const [all, setAll] = useState(new Map<string, RuleDraft>())
  useEffect(() => {
    const warn = (event: Event) => all.size > 0 && event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [all])
  return {
    all,
    keep: (name: string, draft: RuleDraft) => setAll((old) => new Map(old).set(name, draft)),
    /** One that has been changed again in the meantime stays. */
    drop: (draft: RuleDraft) => setAll((old) => new Map([...old].filter(([, each]) => each !== draft))),
  }
}
