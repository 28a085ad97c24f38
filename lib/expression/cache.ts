/** A map that makes what it lacks, and forgets its oldest entry once it holds `most`. */
export function cache<Value>(most: number): (key: string, make: (key: string) => Value) => Value {
  const entries = new Map<string, Value>()
  return (key, make) => {
    let value = entries.get(key)
    if (value !== undefined) return value
    value = make(key)
    if (entries.size >= most) entries.delete(entries.keys().next().value as string)
    entries.set(key, value)
    return value
  }
}
