/** A mask that cannot be used. The message says why, and what to write instead. */
export class MaskError extends Error {
  override name = 'MaskError'
}

export interface MaskCharacter {
  character: string
  /** It stood in quotes, and so means only itself. */
  literal: boolean
}

/** Java's quoting, which date and number masks share: `'at'` is plain text, and `''` an apostrophe. */
export function charactersOf(mask: string): MaskCharacter[] {
  const characters: MaskCharacter[] = []
  let literal = false
  for (const [piece] of mask.matchAll(/''|./gsu)) {
    if (piece === "'") literal = !literal
    else characters.push(piece === "''" ? { character: "'", literal: true } : { character: piece, literal })
  }
  if (literal) throw new MaskError("a quote never closes; write '' for an apostrophe")
  return characters
}

export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text)
