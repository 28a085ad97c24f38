/** The array itself if it has `length` items, and else a longer copy whose new items are `filler`. */
export function grown<T extends Uint8Array | Uint16Array | Float64Array>(array: T, length: number, filler = 0): T {
  if (length <= array.length) return array
  const longer = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length))
  longer.set(array)
  if (filler !== 0) longer.fill(filler, array.length)
  return longer
}
