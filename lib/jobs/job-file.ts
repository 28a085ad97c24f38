import { dirname, resolve } from 'node:path'
import { type Document, isPair, visit } from 'yaml'
import { Fault, messageOf } from '../component/errors.js'
import { parseYaml, type YamlReading, yamlText } from '../component/yaml/file.js'
import { isRow } from '../data/objects.js'
import { FlowError } from '../plan/flow-error.js'
import { lineWithoutSecrets } from '../plan/secrets.js'
import { loadOwnParts } from './own-parts.js'
import type { DescribedJob } from './spec.js'

const readingOf = (path: string): YamlReading => ({ name: path, noun: 'job file', shown: lineWithoutSecrets })

const refuse = (thrown: unknown) => Promise.reject(new FlowError([Fault.of(thrown)]))

/** Whether these keys lead to what a program is given, which is text however it looks. */
const isArgument = (keys: string[]) =>
  (keys[0] === 'steps' && ['command', 'args', 'interpreter', 'env'].includes(keys[1])) ||
  (keys[0] === 'tasks' && ['command', 'env'].includes(keys[2]))

/** Keeps as text the numbers that would not survive being read as one, such as 01234, 1.10 or a long id. */
function keepSpellings(document: Document): void {
  visit(document, {
    Scalar(_key, node, path) {
      const { value, source = '' } = node
      if (typeof value === 'string' || (typeof value === 'number' && String(value) === source)) return
      const keys = path.filter(isPair).map(({ key }) => String(key))
      if (isArgument(keys) && source !== '') node.value = source
      else if (typeof value !== 'number') return
      else if (/^-?[1-9]\d{15,}$/.test(source)) node.value = BigInt(source)
      else if (/^[-+]?(0\d|\d*\.\d{16})/.test(source)) node.value = source
      else if (/^-?\d+\.\d*0$/.test(source)) {
        if (keys.at(-2) === 'derive' || (keys[0] === 'params' && keys[2] === 'default')) node.value = source
        if (keys[0] === 'params' && keys.length === 2 && isPair(path.at(-1))) {
          node.value = { type: 'decimal', default: source }
        }
      }
    },
  })
}

function parse(text: string, path: string) {
  const { document, locator } = parseYaml(text, readingOf(path))
  let spec: unknown
  try {
    keepSpellings(document)
    spec = document.toJS()
  } catch (thrown) {
    throw new Fault(`${path}: ${messageOf(thrown)}`)
  }
  const isLoneStage = isRow(spec) && 'from' in spec && !('flow' in spec)
  if (isRow(spec) && !isLoneStage) return { spec, locator }
  throw new Fault(`${path} is not a job file`, { hint: 'One has "flow:" at the top, and its stages in a list below.' })
}

export const jobText = (path: string): Promise<string> => yamlText(path, readingOf(path)).catch(refuse)

/** Reads YAML or JSON as the job file at `path`. Faults in its options are found later, and shown where they stand. */
export async function parseJobFile(text: string, path: string): Promise<DescribedJob> {
  const { spec, locator } = await (async () => parse(text, path))().catch(refuse)
  const file = { directory: dirname(resolve(path)), locate: locator.find.bind(locator) }
  const use = await loadOwnParts(spec.use, file.directory).catch((fault: Fault) => {
    throw new FlowError([fault], () => file.locate(fault.details.path ?? [], undefined))
  })
  return { spec, use, file, path: resolve(path) }
}

export const readJobFile = async (path: string): Promise<DescribedJob> => parseJobFile(await jobText(path), path)
