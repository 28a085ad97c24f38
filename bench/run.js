// Times Millrace beside its peers: whole processes, in turn, once their outputs are seen to agree.
// Usage: npm run bench -- [--save] [--rows n] [--rounds n] [--only contender,…] [--race name,…] [part of a workload's file name]…
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { digestOf } from './harness/agree.js'
import { dataFolder } from './harness/inputs.js'
import { measure } from './harness/measure.js'
import { HEAD, linesOf, save } from './harness/results.js'

/** A contender that takes longer than this varies little, and runs once. */
const SLOW_SECONDS = 5

const text = { type: 'string' }
const { values: flags, positionals: wanted } = parseArgs({
  options: {
    rows: { ...text, default: '3000000' },
    rounds: { ...text, default: '5' },
    only: text,
    race: text,
    save: { type: 'boolean' },
  },
  allowPositionals: true,
})

const isWanted = (race) => flags.race?.split(',').some((part) => race.includes(part)) ?? true

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]

/**
 * A race is `{ name, contenders, outputs }`. The first contender is the one that the others are measured against. Each
 * writes the files in `outputs` into its working folder. A race may bring `digest(path)` and `reset()` of its own,
 * and a contender may be a function, which is called after each reset.
 */
async function run({ name, contenders, outputs = [], digest = digestOf, reset }) {
  const entrants = Object.entries(contenders)
    .filter(([contender]) => flags.only?.split(',').some((part) => contender.includes(part)) ?? true)
    .map(([contender, how]) => ({ contender, how, runs: [] }))
  let agreed
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const { contender, how, runs } of entrants) {
      if (runs[0]?.seconds > SLOW_SECONDS) continue
      const folder = mkdtempSync(join(dataFolder, 'run-'))
      try {
        await reset?.()
        runs.push(await measure(typeof how === 'function' ? how() : how, folder))
        if (round > 0 || entrants.length === 1) continue
        const digests = `${await Promise.all(outputs.map((output) => digest(join(folder, output))))}`
        agreed ??= digests
        if (digests !== agreed) throw new Error(`${name}: ${contender} wrote ${digests}, against ${agreed}`)
      } finally {
        rmSync(folder, { recursive: true })
      }
    }
  }
  return entrants.map(({ contender, runs }) => ({
    contender,
    seconds: median(runs.map(({ seconds }) => seconds)),
    peakMiB: Math.max(...runs.map(({ peakMiB }) => peakMiB)) || undefined,
  }))
}

function report(name, timed) {
  if (timed.length === 0) return
  const lines = linesOf(name, timed)
  console.log(lines.join('\n'))
  if (flags.save) save(lines)
}

mkdirSync(dataFolder, { recursive: true })
console.log(`Node ${process.version}, ${cpus().length} ${process.arch} cores, ${flags.rows} rows\n`)
console.log(HEAD)
for (const file of readdirSync(new URL('./workloads', import.meta.url))) {
  if (wanted.length > 0 && !wanted.some((part) => file.includes(part))) continue
  const { default: races } = await import(`./workloads/${file}`)
  for await (const race of await races({ rows: Number(flags.rows), isWanted, report })) {
    if (isWanted(race.name)) report(race.name, await run(race))
  }
}
