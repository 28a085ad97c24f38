// Compiled and never run. The builder's options of a verb are written out for their comments, so they could fall behind.
import type * as millrace from 'millrace'
import type { input } from 'zod'
import type { BuiltInParts } from '../../dist/lib/catalog.js'

type Verbs = BuiltInParts['operator']

/** Leaves out the signature of a schema that takes any other option too. */
type NamesOf<Options> = keyof { [Name in keyof Options as string extends Name ? never : Name]: true }

type Taken<Verb extends keyof Verbs> = NamesOf<input<ReturnType<Awaited<ReturnType<Verbs[Verb]>>['options']>>>
type Offered<Verb extends keyof Verbs> = keyof NonNullable<Parameters<millrace.Port<object, unknown>[Verb]>[1]>

/** These hand the options of `from` to their reference. */
type Passed<Verb> = keyof (Verb extends 'lookup' | 'rules' ? millrace.SourceOptions : millrace.StageOptions)

type Differing = {
  [Verb in keyof Verbs]: Exclude<Taken<Verb>, Offered<Verb> | Verb> | Exclude<Offered<Verb>, Taken<Verb> | Passed<Verb>>
}

declare const differing: Differing
differing satisfies Record<keyof Verbs, never>
