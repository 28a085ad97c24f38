// The options of sources and sinks, from the schemas that validate them. docs/reference.md describes each.

import type { input } from 'zod'
import type { BuiltInParts } from '../catalog.js'
import type { byteSinkOptions, textSourceOptions } from '../plan/stage-options.js'
import type { Declaration, StageOptions } from './options.js'

type Loaded<Load> = Load extends () => Promise<infer Part> ? Part : never
type PartOf<Kind extends keyof BuiltInParts> = Loaded<BuiltInParts[Kind][keyof BuiltInParts[Kind]]>

/** What a program may give for a schema. One whose names are not known adds none. */
type GivenFor<Make> = Make extends (...given: never[]) => infer Schema
  ? string extends keyof input<Schema>
    ? never
    : input<Schema>
  : never

type Unchanged<T> = T extends Date | Uint8Array | ((...given: never[]) => unknown)
  ? T
  : T extends object
    ? { readonly [Key in keyof T]: Unchanged<T[Key]> }
    : T

type NamesIn<Options> = Options extends unknown ? keyof Options : never
type ValueIn<Options, Name> = Options extends unknown ? Options[Name & keyof Options] : never

/** A location tells its connector and format only when the flow runs, so a stage may have the options of any. */
type AnyOf<Options> = {
  [Name in Exclude<NamesIn<Options>, 'from' | 'to' | 'columns'>]?: Unchanged<ValueIn<Options, Name>>
}

type Format = PartOf<'format'> | PartOf<'recordFormat'>

export interface SourceOptions
  extends StageOptions,
    AnyOf<GivenFor<PartOf<'source'>['options'] | Format['reading']['options'] | typeof textSourceOptions>> {
  /** Declares types and masks by column name. Every value of such a column is checked. */
  columns?: Record<string, Declaration>
}

export interface SinkOptions
  extends StageOptions,
    AnyOf<GivenFor<PartOf<'sink'>['options'] | Format['writing']['options'] | typeof byteSinkOptions>> {
  /** For a file: the types and masks that columns are written with. */
  columns?: Record<string, Declaration>
}
