// The text functions on strings. The commonest have a twin for UTF-8 in kernels/utf8.ts.

import { convert, formatValue } from '../../data/convert.js'
import { Problem } from '../../data/problem.js'
import type { Whole } from '../../data/whole.js'
import {
  checkLength,
  concatenate,
  countCharacters,
  lower,
  type Sides,
  slice,
  spellingsOf,
  upper,
  widthAt,
  widthBefore,
} from './characters.js'

const SPACE = 0x20

const badArgument = (message: string) => new Problem('bad_argument', message)

/** The spelling of `part` that `text` uses. */
function spelledIn(text: string, part: string): string {
  const forms = spellingsOf(part)
  return (forms.length > 1 && forms.find((form) => text.includes(form))) || part
}

const split = (text: string, separator: string) => (separator === '' ? [text] : text.split(spelledIn(text, separator)))

export const left = (text: string, count: Whole): string =>
  slice(text, 0, Number(count) + (count < 0 ? countCharacters(text) : 0))

export const right = (text: string, count: Whole): string =>
  slice(text, (count < 0 ? 0 : countCharacters(text)) - Number(count))

export function substring(text: string, start: Whole, count?: Whole): string {
  if (count === undefined) return slice(text, Number(start) - 1)
  if (count < 0) throw badArgument('SUBSTRING cannot take a negative count')
  return slice(text, Number(start) - 1, Number(start) - 1 + Number(count))
}

export const trim =
  (sides: Sides) =>
  (text: string, characters = ' '): string => {
    const isTrimmed = (at: number) =>
      characters === ' ' ? text.charCodeAt(at) === SPACE : characters.includes(text.slice(at, at + widthAt(text, at)))
    let [start, end] = [0, text.length]
    while (sides.start && start < end && isTrimmed(start)) start += widthAt(text, start)
    while (sides.end && start < end && isTrimmed(end - widthBefore(text, end))) end -= widthBefore(text, end)
    return text.slice(start, end)
  }

export function repeat(text: string, count: Whole): string {
  const times = text === '' ? 0 : Math.max(Number(count), 0)
  checkLength(text.length * times)
  return text.repeat(times)
}

export const pad =
  (attach: (text: string, padding: string) => string) =>
  (text: string, length: Whole, fill = ' '): string => {
    const missing = Number(length) - countCharacters(text)
    if (missing <= 0 || fill === '') return slice(text, 0, Number(length))
    return attach(text, slice(repeat(fill, Math.ceil(missing / countCharacters(fill))), 0, missing))
  }

export function position(text: string, part: string): number {
  const at = text.indexOf(spelledIn(text, part))
  return at < 0 ? 0 : countCharacters(text.slice(0, at)) + 1
}

export function splitPart(text: string, separator: string, index: Whole): string {
  if (index === 0) throw badArgument('SPLIT_PART counts from 1, or from -1 at the end')
  if (index < 0 || separator === '') return split(text, separator).at(Number(index) - +(index > 0)) ?? ''
  const mark = spelledIn(text, separator)
  let start = 0
  for (let passed = 1; passed < index; passed++) {
    const at = text.indexOf(mark, start)
    if (at < 0) return ''
    start = at + mark.length
  }
  const end = text.indexOf(mark, start)
  return text.slice(start, end < 0 ? text.length : end)
}

export function replace(text: string, part: string, replacement: string): string {
  const form = spelledIn(text, part)
  let result = ''
  let start = 0
  for (let at = form ? text.indexOf(form) : -1; at >= 0; at = text.indexOf(form, start)) {
    result = concatenate(result + text.slice(start, at), replacement)
    start = at + form.length
  }
  return concatenate(result, text.slice(start))
}

export const charactersOf = (text: string) => [...text]

export const codePointsOf = (text: string) => Array.from(text, (character) => character.codePointAt(0))

export function translate(text: string, from: (number | undefined)[], to: string[]): string {
  let result = ''
  let start = 0
  for (let at = 0; at < text.length; at += widthAt(text, at)) {
    const place = from.indexOf(text.codePointAt(at))
    if (place < 0) continue
    result += text.slice(start, at) + (to[place] ?? '')
    start = at + widthAt(text, at)
  }
  return result + text.slice(start)
}

/** The items of a JSON array as texts, or nothing for any other text. */
function itemsOfArray(list: string): string[] | undefined {
  const items = /^\s*\[/.test(list) ? convert(list, 'text', 'json') : undefined
  return Array.isArray(items) ? items.flatMap((item) => (item === null ? [] : formatValue(item, 'json'))) : undefined
}

export function listContains(list: string, item: string, separator = ','): boolean {
  const items = itemsOfArray(list) ?? (list === '' ? [] : split(list, separator))
  const forms = spellingsOf(item.trim())
  return items.some((each) => forms.includes(each.trim()))
}

export function mask(text: string, first: Whole = 0, last: Whole = 0, mark = '*'): string {
  if (first < 0 || last < 0) throw badArgument('MASK cannot take a negative count')
  const length = countCharacters(text)
  const hidden = length - Number(first) - Number(last)
  // A text that is too short to keep anything of must not come out in the clear.
  if (hidden <= 0) return repeat(mark, length)
  return slice(text, 0, Number(first)) + repeat(mark, hidden) + slice(text, length - Number(last))
}

export function characterOf(code: Whole): string {
  if (code >= 1 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(Number(code))
  throw badArgument(`${code} is not the code of a character`)
}

export const capitalise = (word: string) => upper(word.slice(0, widthAt(word, 0))) + lower(word.slice(widthAt(word, 0)))
