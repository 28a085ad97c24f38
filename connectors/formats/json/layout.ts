export interface JsonLayout {
  /**
   * How the records are set apart: one a line, as the items of an array, or only by their braces. `none` is what
   * follows an empty array.
   */
  framing: 'lines' | 'array' | 'sequence' | 'none'
}
