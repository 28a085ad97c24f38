export const FALSE = 0
export const TRUE = 1
export const UNKNOWN = 2

// How two cells can stand to each other. A kernel finds which, and looks its truth up in an `Outcomes` table, so one
// loop with no branches serves every comparison operator and every way of ranking null.
// In order they are: less, equal, greater, the left is null, the right is null, and both are.
const GREATER = 2
export const LEFT_NULL = 3

/** A truth for each standing. A test for a match finds equal, or else less. */
export type Outcomes = Uint8Array

/** The standing of two cells of which at least one is null, given 1 for each that is. */
export const nullStanding = (left: number, right: number): number => GREATER + left + 2 * right

/** The standing that the result of a sort's comparison function means. */
export const standingOf = (order: number): number => (+(order > 0) + +(order >= 0)) | 0
