import { needsAnEnd } from '../plan/bind.js'
import { makeInput } from '../plan/input.js'
import type { Node } from '../plan/node.js'
import type { SinkStage } from '../plan/stage.js'
import type { Running } from './running.js'

/**
 * A sink adds to its files whenever the run commits many times, even if its own rows will end. Its format then has to
 * pass as it would under an endless source. Gives the node to bind it with.
 */
export function asAppending(
  node: Node,
  { definition, options }: NonNullable<SinkStage['format']>,
  { setting }: Running,
): Node {
  const appending = { ...node, endless: true }
  if (node.encoder && definition.writing.bind(options, makeInput(appending, node.input, setting), node.shared).tail) {
    throw needsAnEnd(definition.name)
  }
  return appending
}
