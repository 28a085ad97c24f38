import { readFileSync } from 'node:fs'
import t from 'tap'
import * as expression from '../../dist/lib/expression/index.js'
import * as limits from '../../dist/lib/expression/limits.js'

const manual = readFileSync(new URL('../../docs/expressions.md', import.meta.url), 'utf8')

function blocksOf(language) {
  const blocks = Array.from(manual.matchAll(new RegExp(`^\`{3}${language}\n(.*?)\n\`{3}`, 'gms')), (match) => match[1])
  if (blocks.length === 0) throw new Error(`the manual has no ${language} examples`)
  return blocks
}

t.test('the SQL examples give what they say', async (t) => {
  for (const line of blocksOf('sql').join('\n').split('\n')) {
    t.equal(expression.evaluateAsText(line), line.split('--> ')[1], line)
  }
})

t.test('so do those in TypeScript', async (t) => {
  for (const block of blocksOf('ts')) {
    const code = block
      .replace(/^import (.*) from .*/, 'const $1 = millrace')
      .replace(/^(.*) \/\/ (.*)$/gm, 't.equal($1, $2)')
    new Function('millrace', 't', code)(expression, t)
  }
})

t.test('every function and limit is listed', async (t) => {
  const words = new Set(manual.match(/\w+(,\d{3})*/g))
  const names = expression.describeFunctions().map(({ name }) => name)
  const figures = Object.values(limits)
    .filter(Number.isInteger)
    .map((limit) => limit.toLocaleString('en'))
  t.same(
    [...names, ...figures].filter((word) => !words.has(word)),
    [],
  )
})
