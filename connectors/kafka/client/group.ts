import { joinBytes } from '../../../lib/data/byte-writer.js'
import { assign } from './assignor.js'
import type { Cluster } from './cluster.js'
import { Coordinator } from './coordinator.js'
import { CODE, DISOWNED, isRefusal, type Refusal } from './errors.js'
import { REQUEST_TIMEOUT } from './link.js'
import { Heartbeat, JoinGroup, LeaveGroup, NONE, OffsetCommit, OffsetFetch, SyncGroup } from './requests.js'
import { pause } from './setback.js'
import { partitionsOf } from './topics.js'
import type { ConsumerOptions, GroupCommit, TopicPartition } from './types.js'
import { array, bytes, decode, encode, int16, int32, partitionList, string, struct } from './wire.js'

const SESSION_TIMEOUT = 30_000
export const DRAIN_TIMEOUT = 30_000
/** Time to join again after a drain that took all it was allowed. */
const REJOIN_MARGIN = 5000
/** A heartbeat is also how we hear of a rebalance, which the whole group then waits for. */
const LONGEST_BEAT = 1000
const ASSIGNOR = 'millrace-sticky'

// The standard consumer protocol, which brokers and Kafka's tools read too.
const VERSION = 2
const NO_DATA = new Uint8Array(0)
const Subscription = struct({
  version: int16,
  topics: array(string),
  data: bytes,
  owned: partitionList,
  generation: int32,
})
const Assignment = struct({ version: int16, partitions: partitionList, data: bytes })

/** Our place in one generation of the group. */
export interface Seat {
  generation: number
  member: string
  partitions: TopicPartition[]
}

/** The requests of a member of a consumer group. */
export class Group {
  private readonly coordinator: Coordinator
  private readonly sessionTimeout: number
  private readonly rebalanceTimeout: number
  private member = ''
  private seat: Seat | undefined
  private heardAt = -Infinity

  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
    options: ConsumerOptions,
  ) {
    this.coordinator = new Coordinator(cluster, 'group', name)
    this.sessionTimeout = options.sessionTimeout ?? SESSION_TIMEOUT
    this.rebalanceTimeout = (options.drainTimeout ?? DRAIN_TIMEOUT) + REJOIN_MARGIN
  }

  /** Whether the coordinator has answered us within a session. */
  get isInTouch(): boolean {
    return performance.now() - this.heardAt < this.sessionTimeout
  }

  async join(topics: string[]): Promise<Seat> {
    for (;;) {
      try {
        const seat = await this.tryToJoin(topics)
        if (!seat) continue
        this.seat = seat
        this.heardAt = performance.now()
        return seat
      } catch (error) {
        if (!isRefusal(error, DISOWNED)) throw error
        if (error.code === CODE.unknownMember || error.code === CODE.groupNotFound) this.member = ''
      }
    }
  }

  private async tryToJoin(topics: string[]): Promise<Seat | undefined> {
    const { name: group, sessionTimeout, rebalanceTimeout } = this
    const call = { signal: this.cluster.signal, timeout: rebalanceTimeout + REQUEST_TIMEOUT }
    const past = { owned: this.seat?.partitions ?? [], generation: this.seat?.generation ?? NONE }
    const subscription = joinBytes(encode(Subscription, { version: VERSION, topics, data: NO_DATA, ...past }))
    const offer = { protocolType: 'consumer', protocols: [{ name: ASSIGNOR, subscription }] }
    const request = { group, sessionTimeout, rebalanceTimeout, member: this.member, ...offer }
    const joined = await this.coordinator.ask(JoinGroup, request, { ...call, allowing: CODE.memberIdRequired })
    const { member, generation } = joined
    this.member = member
    if (joined.error === CODE.memberIdRequired) return undefined
    const assignments = joined.leader === member ? await this.assignAll(joined.members) : []
    const { assignment } = await this.coordinator.ask(SyncGroup, { group, generation, member, assignments }, call)
    return { generation, member, partitions: assignment.length > 0 ? decode(Assignment, assignment).partitions : [] }
  }

  private async assignAll(members: { member: string; subscription: Uint8Array }[]) {
    const applicants = members.map(({ member, subscription }) => ({ member, ...decode(Subscription, subscription) }))
    const topics = [...new Set(applicants.flatMap((applicant) => applicant.topics))]
    const shares = assign(applicants, partitionsOf(await this.cluster.retry(() => this.cluster.describe(topics))))
    return Array.from(shares, ([member, partitions]) => {
      return { member, assignment: joinBytes(encode(Assignment, { version: VERSION, partitions, data: NO_DATA })) }
    })
  }

  /** Sends heartbeats, through a rebalance too, until the group disowns us. Gives that refusal. */
  async keepSeat({ generation, member }: Seat, signal: AbortSignal, onRebalance: () => void): Promise<Refusal> {
    const question = { signal, timeout: this.sessionTimeout / 2, allowing: CODE.rebalanceInProgress }
    try {
      for (;;) {
        await pause(Math.min(this.sessionTimeout / 5, LONGEST_BEAT), signal)
        const { error } = await this.coordinator.ask(Heartbeat, { group: this.name, generation, member }, question)
        this.heardAt = performance.now()
        if (error === CODE.rebalanceInProgress) onRebalance()
      }
    } catch (error) {
      if (isRefusal(error, DISOWNED)) return error
      throw error
    }
  }

  /** Leaves out partitions without an offset. `stable` waits for transactions that are about to move one. */
  async committed(partitions: TopicPartition[], { stable, signal }: { stable: boolean; signal: AbortSignal }) {
    const request = { group: this.name, partitions, requireStable: Number(stable) }
    const answer = await this.coordinator.ask(OffsetFetch, request, { signal })
    return answer.partitions.filter(({ next }) => next >= 0)
  }

  /** False if the group does not know us as that member of that generation. */
  async commit(commit: GroupCommit, signal: AbortSignal): Promise<boolean> {
    try {
      await this.coordinator.commit(OffsetCommit, commit, commit, signal)
      return true
    } catch (error) {
      if (isRefusal(error, DISOWNED)) return false
      throw error
    }
  }

  async leave(signal: AbortSignal): Promise<void> {
    if (this.member) await this.coordinator.askOnce(LeaveGroup, { group: this.name, member: this.member }, { signal })
  }
}
