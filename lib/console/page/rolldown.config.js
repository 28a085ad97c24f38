// Bundles the console's page into the static files that its server reads.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { defineConfig } from 'rolldown'

const page = 'lib/console/page'
const textOf = (...path) => readFileSync(join(...path), 'utf8')

const styles = [
  'node_modules/@xyflow/react/dist/base.css',
  ...['theme', 'frame', 'graph', 'forms', 'views'].map((name) => `${page}/styles/${name}.css`),
]

function licencesOf(modules) {
  const folders = new Set(modules.flatMap((id) => /^.*node_modules.(@[^/\\]+.)?[^/\\]+/.exec(id)?.[0] ?? []))
  return [...folders].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name))
    const { name, license } = JSON.parse(textOf(folder, 'package.json'))
    return `${name}\n\n${licence ? textOf(folder, licence) : license}`
  })
}

export default defineConfig({
  input: { console: `${page}/main.tsx` },
  platform: 'browser',
  tsconfig: `${page}/tsconfig.json`,
  transform: { define: { 'process.env.NODE_ENV': '"production"' } },
  plugins: [
    {
      name: 'console',
      generateBundle(_, bundle) {
        const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source })
        emit('LICENSES.txt', licencesOf(bundle['console.js'].moduleIds).join('\n\n'))
        emit('console.css', styles.map((path) => textOf(path)).join('\n'))
        emit('index.html', textOf(page, 'index.html'))
      },
    },
  ],
  output: { dir: 'dist/console', cleanDir: true, minify: true, comments: false },
})
