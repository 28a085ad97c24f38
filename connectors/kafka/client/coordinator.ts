import { codeOf } from '../../../lib/component/errors.js'
import type { Cluster } from './cluster.js'
import { CODE, check, checkEach, codes } from './errors.js'
import type { Call, Link } from './link.js'
import { type Api, FindCoordinator, NONE } from './requests.js'
import { Setback } from './setback.js'
import { stillExisting } from './topics.js'
import type { GroupCommit, TopicPartition } from './types.js'

/** Well within a session, since heartbeats wait their turn behind a commit. */
const ANSWER_TIMEOUT = 10_000
const TYPES = { group: 0, 'transactional id': 1 }

/** Setbacks that say nothing against the coordinator. */
const BUSY = codes('concurrentTransactions', 'unstableOffsetCommit', 'coordinatorLoading')

interface Outcome {
  error?: number
  partitions?: (TopicPartition & { error: number })[]
}

interface Question extends Call {
  /** An error code that is an answer. */
  allowing?: number
}

/** The broker in charge of a group or a transactional id, followed as it moves. */
export class Coordinator {
  private link: Link | undefined

  constructor(
    private readonly cluster: Cluster,
    private readonly type: keyof typeof TYPES,
    readonly key: string,
  ) {}

  /** Asks until there is an answer without errors, and throws a refusal. */
  ask<Request, Answer extends Outcome>(api: Api<Request, Answer>, request: NoInfer<Request>, question: Question) {
    return this.cluster.retry(() => this.askOnce(api, request, question), question.signal)
  }

  /** Commits offsets, but for those of deleted topics, which would hold up the rest for ever. */
  async commit<Request, Answer extends Outcome>(
    api: Api<Request, Answer>,
    request: NoInfer<Omit<Request, 'offsets'>>,
    { offsets: given, metadata = '' }: GroupCommit,
    signal: AbortSignal,
  ): Promise<void> {
    let offsets = given.map((offset) => ({ ...offset, leaderEpoch: NONE, metadata }))
    await this.cluster.retry(async () => {
      try {
        if (offsets.length > 0) await this.askOnce(api, { ...request, offsets } as Request, { signal })
      } catch (error) {
        if (codeOf(error) === CODE.unknownTopic) offsets = await stillExisting(this.cluster, offsets)
        throw error
      }
    }, signal)
  }

  async askOnce<Request, Answer extends Outcome>(
    api: Api<Request, Answer>,
    request: NoInfer<Request>,
    question: Question,
  ): Promise<Answer> {
    try {
      const link = this.link ?? (await this.find(question))
      const answer = await link.send(api, request, { timeout: ANSWER_TIMEOUT, ...question })
      if (answer.error !== question.allowing) check(answer.error ?? 0, this.subject)
      checkEach(answer.partitions ?? [], this.subject)
      return answer
    } catch (error) {
      if (error instanceof Setback && !BUSY.has(error.code ?? 0)) this.link = undefined
      throw error
    }
  }

  private get subject(): string {
    return `${this.type} ${this.key}`
  }

  private async find({ signal }: Call): Promise<Link> {
    const found = await this.cluster.ask(FindCoordinator, { key: this.key, type: TYPES[this.type] }, signal)
    check(found.error, this.subject)
    this.link = this.cluster.link(found, 'coordinate')
    return this.link
  }
}
