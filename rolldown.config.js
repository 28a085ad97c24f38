// Node spends about half a millisecond on each module that it loads, on every thread, so what ships is a few bundles.
import { readFileSync } from 'node:fs'
import { defineConfig } from 'rolldown'

/** The packages that nearly every run loads, and those of many small modules that workers load. Others stay where npm put them. */
const bundled = ['zod', 'commander', 'yaml', 'hyparquet', 'hyparquet-writer']

const isBundled = (id) => /^[./\0]/.test(id) || bundled.includes(id.split('/')[0])

const licences = bundled.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`)

/** The ES module that Node is given in place of an entry's chunk. */
const entryModule = ({ name, fileName, exports }) => `${name === 'cli' ? '#!/usr/bin/env node' : ''}
import { createRequire } from 'node:module'
const chunk = createRequire(import.meta.url)('./chunks.cjs').load('./${fileName}')
export const { ${exports.join(', ')} } = chunk
`

/** Has lib/chunks.cts load every chunk, with its bytecode. */
const ownLoader = {
  name: 'own-loader',
  // A script has no import() of its own, and a user's module needs the real one.
  transform: (code, id) => (/component.modules\.js$/.test(id) ? code.replace(' import(', ' nativeImport(') : null),
  generateBundle(_, files) {
    const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source })
    for (const file of Object.values(files)) if (file.isEntry) emit(`${file.name}.js`, entryModule(file))
    emit('chunks.cjs', readFileSync('dist/lib/chunks.cjs'))
  },
}

export default defineConfig({
  input: {
    index: 'dist/lib/index.js',
    testing: 'dist/lib/testing.js',
    cli: 'dist/lib/cli/main.js',
    worker: 'dist/lib/runtime/worker.js',
    'function-worker': 'dist/operators/map/function-worker.js',
  },
  platform: 'node',
  external: (id) => !isBundled(id),
  plugins: [
    {
      name: 'millrace',
      // zod's translations are half of its size.
      load: (id) => (/zod.v4.locales.index\.js$/.test(id) ? "export { default as en } from './en.js'" : null),
      generateBundle() {
        this.emitFile({ type: 'asset', fileName: 'LICENSES.txt', source: licences.join('\n\n') })
      },
    },
    ownLoader,
  ],
  output: {
    // V8 takes bytecode only for a script.
    format: 'cjs',
    strict: true,
    postBanner: '(function (exports, require, __filename, nativeImport) {',
    postFooter: '})',
    // One other character would make V8 hold a whole chunk in two bytes for each.
    charset: 'ascii',
    dynamicImportInCjs: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dir: 'dist/bundle',
    cleanDir: true,
    comments: false,
    // V8 folds a top-level const into optimised code, but not a var.
    topLevelVar: false,
    codeSplitting: {
      groups: [
        {
          name: 'engine',
          test: /dist.(lib.(catalog|runtime.(jobs?|worker-pool))|operators.(filter|route|derive)|connectors.formats.csv.format)/,
        },
        {
          name: 'main',
          test: /dist.(lib.(api|data.texts|jobs.spec|cli.(print|option-help)|component.job-link)|connectors.(file.(source|sink)|stream|formats.csv))/,
        },
      ],
    },
  },
})
