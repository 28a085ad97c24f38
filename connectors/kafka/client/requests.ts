// One version of each request, all of which Kafka has taken since 2.5. Fields are in the protocol's order.

import {
  afterHeader,
  array,
  arrayOrNull,
  bigInt64,
  bytes,
  int8,
  int16,
  int32,
  int64,
  partitionList,
  perPartition,
  string,
  stringOrNull,
  struct,
  type Wire,
} from './wire.js'

export interface Api<Request, Answer> {
  name: string
  key: number
  version: number
  isFlexible: boolean
  request: Wire<Request>
  answer: Wire<Answer>
}

function api<Q extends Record<string, Wire<unknown>>, A extends Record<string, Wire<unknown>>>(
  [name, key, version, style]: [string, number, number, 'flexible'?],
  request: Q,
  answer: A,
) {
  const isFlexible = style === 'flexible'
  return { name, key, version, isFlexible, request: afterHeader(struct(request)), answer: afterHeader(struct(answer)) }
}

export const READ_COMMITTED = 1
/** In place of a replica's id, a leader's epoch and the like. */
export const NONE = -1

const throttle = int32
const error = int16
const outcome = { throttle, error }
const outcomes = { throttle, partitions: perPartition({ error }) }
const member = { group: string, generation: int32, member: string }
const producer = { producerId: bigInt64, epoch: int16 }
const node = { id: int32, host: string, port: int32 }
const offsets = perPartition({ next: int64, leaderEpoch: int32, metadata: stringOrNull })

export const Produce = api(
  ['Produce', 0, 8],
  { transactionalId: stringOrNull, acks: int16, timeout: int32, partitions: perPartition({ batch: bytes }) },
  {
    partitions: perPartition({
      error,
      baseOffset: int64,
      appendTime: int64,
      logStart: int64,
      records: array(struct({ index: int32, message: string })),
      message: string,
    }),
    throttle,
  },
)

export const Fetch = api(
  ['Fetch', 1, 10],
  {
    replica: int32,
    maxWait: int32,
    minBytes: int32,
    maxBytes: int32,
    isolation: int8,
    session: int32,
    sessionEpoch: int32,
    partitions: perPartition({ leaderEpoch: int32, offset: int64, logStart: int64, maxBytes: int32 }),
    forgotten: partitionList,
  },
  {
    ...outcome,
    session: int32,
    partitions: perPartition({
      error,
      highWatermark: int64,
      lastStable: int64,
      logStart: int64,
      aborted: array(struct({ producerId: bigInt64, firstOffset: int64 })),
      records: bytes,
    }),
  },
)

export const ListOffsets = api(
  ['ListOffsets', 2, 2],
  { replica: int32, isolation: int8, partitions: perPartition({ time: int64 }) },
  { throttle, partitions: perPartition({ error, time: int64, next: int64 }) },
)

const partitionState = struct({ error, partition: int32, leader: int32, replicas: array(int32), inSync: array(int32) })

export const Metadata = api(
  ['Metadata', 3, 4],
  { topics: arrayOrNull(string), mayCreate: int8 },
  {
    throttle,
    nodes: array(struct({ ...node, rack: string })),
    clusterId: string,
    controller: int32,
    topics: array(struct({ error, name: string, isInternal: int8, partitions: array(partitionState) })),
  },
)

export const OffsetCommit = api(['OffsetCommit', 8, 6], { ...member, offsets }, outcomes)

export const OffsetFetch = api(
  ['OffsetFetch', 9, 7, 'flexible'],
  { group: string, partitions: partitionList, requireStable: int8 },
  { throttle, partitions: perPartition({ next: int64, leaderEpoch: int32, metadata: string, error }), error },
)

export const FindCoordinator = api(
  ['FindCoordinator', 10, 2],
  { key: string, type: int8 },
  { ...outcome, message: string, ...node },
)

export const JoinGroup = api(
  ['JoinGroup', 11, 4],
  {
    group: string,
    sessionTimeout: int32,
    rebalanceTimeout: int32,
    member: string,
    protocolType: string,
    protocols: array(struct({ name: string, subscription: bytes })),
  },
  {
    ...outcome,
    generation: int32,
    protocol: string,
    leader: string,
    member: string,
    members: array(struct({ member: string, subscription: bytes })),
  },
)

export const Heartbeat = api(['Heartbeat', 12, 2], member, outcome)

export const LeaveGroup = api(['LeaveGroup', 13, 2], { group: string, member: string }, outcome)

export const SyncGroup = api(
  ['SyncGroup', 14, 2],
  { ...member, assignments: array(struct({ member: string, assignment: bytes })) },
  { ...outcome, assignment: bytes },
)

export const CreateTopics = api(
  ['CreateTopics', 19, 4],
  {
    topics: array(
      struct({
        name: string,
        partitions: int32,
        replicas: int16,
        assignments: array(struct({ partition: int32, nodes: array(int32) })),
        configs: array(struct({ name: string, value: stringOrNull })),
      }),
    ),
    timeout: int32,
    validateOnly: int8,
  },
  { throttle, topics: array(struct({ name: string, error, message: string })) },
)

export const InitProducerId = api(
  ['InitProducerId', 22, 1],
  { transactionalId: stringOrNull, timeout: int32 },
  { ...outcome, ...producer },
)

const transaction = { transactionalId: string, ...producer }

export const AddPartitionsToTxn = api(
  ['AddPartitionsToTxn', 24, 1],
  { ...transaction, partitions: partitionList },
  outcomes,
)

export const AddOffsetsToTxn = api(['AddOffsetsToTxn', 25, 1], { ...transaction, group: string }, outcome)

export const EndTxn = api(['EndTxn', 26, 1], { ...transaction, commit: int8 }, outcome)

export const TxnOffsetCommit = api(
  ['TxnOffsetCommit', 28, 3, 'flexible'],
  {
    transactionalId: string,
    group: string,
    ...producer,
    generation: int32,
    member: string,
    instance: stringOrNull,
    offsets,
  },
  outcomes,
)

const setting = struct({
  name: string,
  value: string,
  isReadOnly: int8,
  source: int8,
  isSensitive: int8,
  synonyms: array(struct({ name: string, value: string, source: int8 })),
})

export const DescribeConfigs = api(
  ['DescribeConfigs', 32, 1],
  { resources: array(struct({ type: int8, name: string, keys: array(string) })), withSynonyms: int8 },
  {
    throttle,
    resources: array(struct({ error, message: string, type: int8, name: string, settings: array(setting) })),
  },
)
