import { Fault } from '../component/errors.js'
import type { Node } from '../plan/node.js'
import type { SinkStage } from '../plan/stage.js'
import { asAppending } from './appendable.js'
import { ByteSinkReceiver } from './byte-sink-receiver.js'
import type { LoadingReceiver } from './loading-receiver.js'
import { isGzipName } from './plain-bytes.js'
import type { Running } from './running.js'
import { RowSinkReceiver } from './sink-receiver.js'

export type OpenSink = RowSinkReceiver | ByteSinkReceiver<unknown> | LoadingReceiver

/** Gives nothing for a sink whose rows are only counted. */
export async function openSink(stage: SinkStage, endless: boolean, running: Running): Promise<OpenSink | undefined> {
  const { definition, options, format } = stage
  const node = running.nodes.get(stage.id) as Node
  const host = { ...running.host, schema: node.input, prepared: node.shared, endless }
  if (definition.carries === 'rows') return new RowSinkReceiver(node, await definition.open(options, host), running)
  if (definition.carries === 'loads') {
    const { LoadingReceiver } = await import('./loading-receiver.js')
    return new LoadingReceiver(node, definition, options, host, running).open()
  }
  if (definition.carries === 'nothing' || !format) return undefined

  const bound = endless && definition.appends ? asAppending(node, format, running) : node
  if (node.split && definition.splitting) {
    const { SplitSinkReceiver } = await import('./split-sink-receiver.js')
    return new SplitSinkReceiver(bound, format, await definition.splitting.open(options, host, node.split), running)
  }
  const writer = await definition.open(options, host)
  const isGzip = definition.carries === 'bytes' && isGzipName(options.to)
  const compress = isGzip && !writer.compresses && (await import('./gzip-writer.js')).gzipWriter
  if (compress && endless) {
    const fault = new Fault('an endless flow cannot write gzip to this sink', { hint: 'Leave out the .gz.' })
    await writer.abort?.(fault)
    throw fault
  }
  return new ByteSinkReceiver(bound, format, compress ? compress(writer) : writer, running)
}
