import fc from 'fast-check'

/** FUZZ_RUNS lengthens every property, and FUZZ_SEED makes it try other cases. */
const settings = (runs) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Math.max(runs, Number(process.env.FUZZ_RUNS ?? 0)),
})

/** A test that `check`, which asserts, holds for values drawn from the arbitraries. */
export function property(t, name, arbitraries, check, runs = 1000) {
  if (process.env.FUZZ_RUNS) t.setTimeout(0)
  t.test(name, async (t) => {
    if (process.env.FUZZ_RUNS) t.setTimeout(0)
    await fc.assert(
      fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values))),
      settings(runs),
    )
    t.pass('holds')
  })
}

/** Short texts made of these pieces. */
export const textOf = (pieces, maxLength = 6) => fc.string({ unit: fc.constantFrom(...pieces), maxLength })
