import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { root } from './workspace.js'

/** What `needs` must find before `jars` and its class path can be used. */
export const java = { program: 'javac', debianPackage: 'default-jdk-headless' }
export const maven = { program: 'mvn', debianPackage: 'maven' }

function dependency(coordinate) {
  const [group, artifact, version, type = 'jar', classifier] = coordinate.split(':')
  const fields = { groupId: group, artifactId: artifact, version, type, ...(classifier && { classifier }) }
  const tags = Object.entries(fields).map(([tag, value]) => `<${tag}>${value}</${tag}>`)
  return `<dependency>${tags.join('')}</dependency>`
}

const pomOf = (coordinates) => `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>millrace</groupId><artifactId>jars</artifactId><version>0</version>
  <dependencies>${coordinates.map(dependency).join('')}</dependencies>
</project>`

/**
 * Fetches artifacts and their dependencies once, and gives a class path: their folder, then `*`.
 * A coordinate is `group:artifact:version[:type[:classifier]]`.
 */
export async function jars(name, coordinates) {
  const parent = join(root, '.cache/jars', name)
  // A change of version must not find the old jars.
  const folder = join(parent, createHash('sha256').update(coordinates.join()).digest('hex').slice(0, 12))
  if (!existsSync(folder)) await fetchInto(folder, parent, coordinates)
  return join(folder, '*')
}

/** The folder appears whole, by a rename, so two callers at once can only repeat each other's work. */
async function fetchInto(folder, parent, coordinates) {
  mkdirSync(parent, { recursive: true })
  const draft = mkdtempSync(join(parent, 'draft-'))
  try {
    writeFileSync(join(draft, 'pom.xml'), pomOf(coordinates))
    const goal = ['--batch-mode', '--quiet', 'dependency:copy-dependencies', '-DoutputDirectory=jars']
    await promisify(execFile)('mvn', goal, { cwd: draft }).catch((error) => {
      throw new Error(`Maven could not fetch ${coordinates.join(', ')}\n${error.stdout || error.message}`)
    })
    renameSync(join(draft, 'jars'), folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}
