import { Fault } from '../component/errors.js'
import type { Node } from '../plan/node.js'
import type { SinkStage } from '../plan/stage.js'
import { ByteSinkReceiver } from './byte-sink-receiver.js'
import { isGzipName } from './plain-bytes.js'
import type { Running } from './running.js'
import { RowSinkReceiver } from './sink-receiver.js'

export type OpenSink = RowSinkReceiver | ByteSinkReceiver

/** Gives nothing for a sink whose rows are only counted. */
export async function openSink(stage: SinkStage, endless: boolean, running: Running): Promise<OpenSink | undefined> {
  const { definition, options, format } = stage
  const node = running.nodes.get(stage.id) as Node
  const host = { ...running.host, schema: node.input, prepared: node.shared, endless }
  if (definition.carries === 'rows') return new RowSinkReceiver(node, await definition.open(options, host), running)
  if (definition.carries === 'nothing' || !format) return undefined

  const compress =
    definition.carries === 'bytes' && isGzipName(options.to) && (await import('./gzip-writer.js')).gzipWriter
  if (compress && endless) {
    throw new Fault('an endless flow adds to its files, which gzip does not allow', { hint: 'Leave out the .gz.' })
  }
  const writer = await definition.open(options, host)
  return new ByteSinkReceiver(node, format, compress ? compress(writer) : writer, running)
}
