import type { KeyboardEvent } from 'react'

/** Moves the focus among the elements that match `selector`, with the two given keys. Gives the one that got it. */
export function moveFocus(
  event: KeyboardEvent,
  selector: string,
  keys = ['ArrowUp', 'ArrowDown'],
): HTMLElement | undefined {
  if (!keys.includes(event.key)) return undefined
  event.preventDefault()
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)]
  const next = items.indexOf(event.target as HTMLElement) + (event.key === keys[0] ? -1 : 1)
  const item = items.at(next % items.length)
  item?.focus()
  return item
}
