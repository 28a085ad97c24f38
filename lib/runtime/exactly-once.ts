import { Fault } from '../component/errors.js'
import type { Host } from '../component/host.js'
import { dialectOf } from '../component/table.js'
import type { Plan } from '../plan/plan.js'

const hint =
  'It needs one Kafka source with a group, and every sink, rejects and errors too, on the same cluster or in one database.'

const unfit = ({ id }: { id: string }) => new Fault('it cannot take part in exactly-once delivery', { stage: id, hint })

/** The ends of a flow that can share no transaction at all. */
export function unfitForExactlyOnce({ stages }: Plan): Fault[] {
  const second = stages.filter(({ kind }) => kind === 'source')[1]
  return stages
    .filter((stage) => stage.kind !== 'operator' && (!stage.definition.exactlyOnce || stage === second))
    .map(unfit)
}

/** Once the stages have asked for their databases: the sinks that one database's transaction would not cover. */
export function outsideTheTransaction({ stages }: Plan, host: Host): Fault[] {
  const [first, second] = host.writtenDatabases()
  if (second) return [new Fault(`exactly-once delivery cannot span ${first.name} and ${second.name}`, { hint })]
  return stages.filter(({ kind, options }) => first && kind === 'sink' && !dialectOf(options.to)).map(unfit)
}
