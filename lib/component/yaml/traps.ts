import { isCollection, isMap, isScalar, type Node } from 'yaml'

// The ways in which YAML changes an expression without a word, and what to write instead.

const quoteWhole = 'Put the whole value in single quotes, doubling those inside it, or write it below ">-".'
export const noBreakSpace = 'The line has a no-break space, as text from a web page may. Type its spaces anew.'
const splitAtCommas = (brackets: string) =>
  `Inside ${brackets}, YAML splits a value at each comma. Write it in block style, one item a line.`

/** Whether a bracket or a quote in it has no partner. */
const isCut = (text: string) => text.split('(').length !== text.split(')').length || text.split("'").length % 2 === 0

/** For a line that YAML could not read. */
export function syntaxTrap(line: string): string | undefined {
  const value = /^\s*(?:- )?(?:[\w-]+: )?(.*)$/.exec(line)?.[1] ?? ''
  if (/^[ \t]*\t/.test(line)) return 'YAML is indented with spaces, not tabs.'
  if (line.includes('\u00a0')) return noBreakSpace
  if (line.startsWith('```')) return 'Remove the Markdown fence around the text.'
  if (/^---/.test(line)) return 'A file holds one job, layout or rule set.'
  if (/^-\s*(#|$)/.test(value)) return `YAML takes - as the start of a list. Write '-' in quotes.`
  if (/^(\{.*: .*,.*\}|\[.*,.*\])\s*$/.test(value)) return splitAtCommas(value[0] === '{' ? '{ }' : '[ ]')
  if (/^(["'[].*\s|[{*!&@`%|])/.test(value))
    return `YAML takes a value that starts with ${value[0]} as its own syntax. ${quoteWhole}`
  return value.includes(': ') ? `YAML takes ": " as the start of a mapping. ${quoteWhole}` : undefined
}

/** For a fault in a value that YAML did read. `after` is the text that follows it on its line. */
export function valueTrap(
  node: Node,
  parent: Node | undefined,
  after: string,
  wholeValue: boolean,
): string | undefined {
  if (isCollection(parent) && parent.flow && isScalar(node) && node.type === 'PLAIN' && isCut(String(node.value))) {
    return splitAtCommas(isMap(parent) ? '{ }' : '[ ]')
  }
  if (
    isScalar(node) &&
    node.type === 'PLAIN' &&
    /^\s+#/.test(after) &&
    String(node.value).split("'").length % 2 === 0
  ) {
    return `YAML takes " #" as the start of a comment. ${quoteWhole}`
  }
  if (isScalar(node) && node.type === 'QUOTE_SINGLE' && wholeValue) {
    return `YAML took the quotes as its own. For text, write "'${node.value}'".`
  }
  return undefined
}
