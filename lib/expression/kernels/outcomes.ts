export const FALSE = 0
export const TRUE = 1
export const UNKNOWN = 2

// How two cells can stand to each other. A kernel finds which, and looks its truth up in an `Outcomes` table, so one
// loop with no branches serves every comparison operator and every way of ranking null.
export const LESS = 0
export const EQUAL = 1
export const GREATER = 2
export const LEFT_NULL = 3
export const RIGHT_NULL = 4
export const BOTH_NULL = 5

/** A truth for each standing. A test for a match finds EQUAL, or else LESS. */
export type Outcomes = Uint8Array

/** The standing of two cells of which at least one is null, given 1 for each that is. */
export const nullStanding = (left: number, right: number): number => GREATER + left + 2 * right

/** The standing that the result of a sort's comparison function means. */
export const standingOf = (order: number): number => (+(order > 0) + +(order >= 0)) | 0
