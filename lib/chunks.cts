// Loads the chunks of the bundle with the bytecode that the build saved for them. Parsing is half of the time that a
// small flow takes to start, and Node 20 keeps no bytecode of its own.

import fs = require('node:fs')
import path = require('node:path')
import vm = require('node:vm')
import zlib = require('node:zlib')

/** A chunk's source is one such function. */
type Body = (exports: object, require: typeof load, filename: string, nativeImport: (url: string) => unknown) => void

const compiled = new Map<string, { source: string; script: vm.Script; bytecodePath: string }>()
const loaded = new Map<string, object>()

function compile(filename: string) {
  const known = compiled.get(filename)
  if (known) return known
  const bytes = fs.readFileSync(filename)
  const source = bytes.toString()
  // V8 itself checks only its own version and flags, and the length of the source.
  const bytecodePath = [filename, zlib.crc32(bytes), process.version, process.platform, process.arch].join('.')
  const cachedData = fs.existsSync(bytecodePath) ? fs.readFileSync(bytecodePath) : undefined
  const chunk = { source, bytecodePath, script: new vm.Script(source, { filename, cachedData }) }
  compiled.set(filename, chunk)
  return chunk
}

function bodyOf(filename: string): Body {
  const { source, script } = compile(filename)
  // A test runner may have put us in a realm of its own, whose Date and Map a script would not share.
  return vm.runInThisContext('Object') === Object ? script.runInThisContext() : new Function(`return ${source}`)()
}

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name)
  if (!loaded.has(name)) {
    const filename = path.join(__dirname, name)
    const exported = {}
    bodyOf(filename)(exported, load, filename, (url) => import(url))
    // V8 folds a prototype's values into optimised code, but not the getters of a large object.
    loaded.set(name, Object.create({ ...exported }))
  }
  return loaded.get(name)
}

/** Saves a chunk's top level, and those of its functions that have run. */
function saveBytecode(filename: string): void {
  const { script, bytecodePath } = compile(filename)
  fs.writeFileSync(bytecodePath, script.createCachedData())
}

export = { compile, load, saveBytecode }
