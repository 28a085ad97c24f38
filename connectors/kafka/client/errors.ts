import { Fault } from '../../../lib/component/errors.js'
import { describeCode } from './kafkajs-adapter.js'
import { Setback } from './setback.js'
import type { TopicPartition } from './types.js'

/** The protocol's error codes that we act on. */
export const CODE = {
  offsetOutOfRange: 1,
  unknownTopic: 3,
  leaderNotAvailable: 5,
  notLeader: 6,
  requestTimedOut: 7,
  brokerNotAvailable: 8,
  replicaNotAvailable: 9,
  messageTooLarge: 10,
  networkException: 13,
  coordinatorLoading: 14,
  coordinatorNotAvailable: 15,
  notCoordinator: 16,
  notEnoughReplicas: 19,
  notEnoughReplicasAfterAppend: 20,
  illegalGeneration: 22,
  inconsistentProtocol: 23,
  unknownMember: 25,
  invalidSessionTimeout: 26,
  rebalanceInProgress: 27,
  topicDenied: 29,
  groupDenied: 30,
  clusterDenied: 31,
  topicExists: 36,
  notController: 41,
  outOfOrderSequence: 45,
  duplicateSequence: 46,
  invalidProducerEpoch: 47,
  invalidTransactionState: 48,
  invalidProducerIdMapping: 49,
  invalidTransactionTimeout: 50,
  concurrentTransactions: 51,
  transactionalIdDenied: 53,
  notAttempted: 55,
  storageError: 56,
  unknownProducerId: 59,
  groupNotFound: 69,
  listenerNotFound: 72,
  fencedLeaderEpoch: 74,
  unknownLeaderEpoch: 75,
  offsetNotAvailable: 78,
  memberIdRequired: 79,
  unstableOffsetCommit: 88,
  throttled: 89,
  producerFenced: 90,
  unknownTopicId: 100,
  transactionAbortable: 120,
} as const

export const codes = (...names: (keyof typeof CODE)[]): ReadonlySet<number> => new Set(names.map((name) => CODE[name]))

const passing = codes(
  ...(['unknownTopic', 'unknownTopicId', 'leaderNotAvailable', 'notLeader', 'fencedLeaderEpoch'] as const),
  ...(['unknownLeaderEpoch', 'offsetNotAvailable', 'requestTimedOut', 'brokerNotAvailable', 'throttled'] as const),
  ...(['replicaNotAvailable', 'networkException', 'storageError', 'listenerNotFound', 'notController'] as const),
  ...(['coordinatorLoading', 'coordinatorNotAvailable', 'notCoordinator', 'concurrentTransactions'] as const),
  ...(['notEnoughReplicas', 'notEnoughReplicasAfterAppend', 'unstableOffsetCommit'] as const),
)

/** The group has gone on without us. */
export const DISOWNED = codes('illegalGeneration', 'unknownMember', 'rebalanceInProgress', 'groupNotFound')

const DENIED = codes('topicDenied', 'groupDenied', 'clusterDenied', 'transactionalIdDenied')

const hints: Record<number, string> = {
  [CODE.messageTooLarge]: "Raise the topic's max.message.bytes, or let this user read it (DescribeConfigs).",
  [CODE.inconsistentProtocol]: 'Another kind of client is using this group. Stop it, or choose another group.',
  [CODE.invalidSessionTimeout]: "Set sessionTimeout within the broker's group.min and group.max.session.timeout.ms.",
  [CODE.invalidTransactionTimeout]: "Set transactionTimeout below the broker's transaction.max.timeout.ms.",
  [CODE.outOfOrderSequence]:
    'The partition has lost records that it acknowledged. Look for an unclean leader election.',
}

/** A broker's no, which asking again would not change. */
export class Refusal extends Fault {
  constructor(
    readonly code: number,
    message: string,
    hint?: string,
  ) {
    super(message, { hint })
  }
}

export const isRefusal = (thrown: unknown, among: ReadonlySet<number>): thrown is Refusal =>
  thrown instanceof Refusal && among.has(thrown.code)

/** `subject` is what was asked about, such as `group billing`, and `detail` the broker's own words. */
export function errorOf(code: number, subject: string, detail?: string): Setback | Refusal {
  if (DENIED.has(code)) {
    return new Refusal(code, `${subject}: Kafka denies this user access`, "Grant the right in the cluster's ACLs.")
  }
  const message = `${subject}: ${describeCode(code, detail)}`
  return passing.has(code) ? new Setback(message, code) : new Refusal(code, message, hints[code])
}

export function check(code: number, subject: string, detail?: string): void {
  if (code !== 0) throw errorOf(code, subject, detail)
}

export const placeOf = ({ topic, partition }: TopicPartition): string => `topic ${topic}, partition ${partition}`

/** Throws the first error among the answers, as one of `subject` unless it is about a topic. */
export function checkEach(answers: readonly (TopicPartition & { error: number })[], subject?: string): void {
  const failed = answers.filter(({ error }) => error !== 0)
  const cause = failed.find(({ error }) => error !== CODE.notAttempted) ?? failed[0]
  if (!cause) return
  const isAboutTopic = cause.error === CODE.topicDenied || cause.error === CODE.unknownTopic
  check(cause.error, isAboutTopic || !subject ? placeOf(cause) : subject)
}
