import type { Type, types } from 'avsc'
import { Problem } from '../../../../lib/data/problem.js'
import { type Attributes, type Leaf, leafOf } from './leaves.js'

/** How deep a schema, or a value of a recursive one, may nest. */
export const DEEPEST = 200

type Primitive = 'null' | 'boolean' | 'int' | 'long' | 'float' | 'double' | 'bytes' | 'string'

export type Kind = Primitive | 'fixed' | 'enum' | 'array' | 'map' | 'record' | 'union'

/** A type that avsc has parsed, with what avsc leaves out of it, in one form for every kind. */
export interface Shape {
  kind: Kind
  type: Type
  json: Attributes
  leaf: Leaf | undefined
  /** The fields of a record, the branches of a union, or the one type in an array or a map. */
  parts: Shape[]
  /** The fields of a record, or the symbols of an enum. */
  names: readonly string[]
  /** The length of a fixed. */
  size: number
}

/** A value that does not suit its shape, thrown from wherever in a nested value it is found. */
export class Misfit {
  readonly path: (string | number)[] = []

  constructor(readonly problem: Problem) {}

  in(column: string): Problem {
    return this.problem.in([column, ...this.path].join('.'))
  }
}

export function orMisfit<T>(value: T | Problem): T {
  if (value instanceof Problem) throw new Misfit(value)
  return value
}

/** The JSON that each type was parsed from. */
export const sources = new WeakMap<Type, Attributes>()

const shapes = new WeakMap<Type, Shape>()

const kindOfTypeName: Record<string, Kind> = { error: 'record', 'abstract:long': 'long', 'union:wrapped': 'union' }

interface Members {
  fields?: { name: string; type: Type }[]
  types?: Type[]
  itemsType?: Type
  valuesType?: Type
  symbols?: string[]
  size?: number
}

export function shapeOf(type: Type): Shape {
  const known = shapes.get(type)
  if (known) return known
  const { fields, types, itemsType, valuesType, symbols = [], size = 0 } = type as Members
  const kind = kindOfTypeName[type.typeName] ?? type.typeName
  const json = sources.get(type) ?? {}
  const names = fields?.map(({ name }) => name) ?? symbols
  const shape: Shape = { kind, type, json, leaf: leafOf(kind, json), parts: [], names, size }
  // A record may hold itself.
  shapes.set(type, shape)
  const parts = fields?.map((field) => field.type) ?? types ?? [itemsType ?? valuesType ?? []].flat()
  shape.parts = parts.map(shapeOf)
  return shape
}

export const isLogical = ({ leaf, kind }: Shape): boolean => leaf !== undefined && leaf.name !== kind

export const allowsNull = (shape: Shape): boolean =>
  shape.kind === 'null' || (shape.kind === 'union' && shape.parts.some(allowsNull))

/** The default of a record's field in avsc's form, if it has one. */
export const defaultOf = ({ kind, type }: Shape, index: number): unknown =>
  kind === 'record' ? (type as types.RecordType).fields[index].defaultValue() : undefined

export const fieldsJsonOf = (record: Shape) => record.json.fields as Attributes[]

/** Writes shapes out as JSON for one new schema, in which each named type is defined once. */
export class SchemaText {
  private readonly names = new Map<Shape, string>()
  private readonly taken = new Set<string>()

  /** A name that no type has yet. */
  claim(wanted: string): string {
    let name = wanted
    while (this.taken.has(name)) name += '_'
    this.taken.add(name)
    return name
  }

  jsonOf(shape: Shape): unknown {
    const { kind, type, parts } = shape
    if (this.names.has(shape)) return this.names.get(shape)
    if (kind === 'union') return parts.map((part) => this.jsonOf(part))
    if (kind === 'array') return { ...shape.json, items: this.jsonOf(parts[0]) }
    if (kind === 'map') return { ...shape.json, values: this.jsonOf(parts[0]) }
    if (!type.name) return Object.keys(shape.json).length > 1 ? shape.json : kind

    const name = this.claim(type.name)
    this.names.set(shape, name)
    const json = { ...shape.json, name, namespace: name.includes('.') ? undefined : '' }
    if (kind !== 'record') return json
    return { ...json, fields: fieldsJsonOf(shape).map((field, i) => ({ ...field, type: this.jsonOf(parts[i]) })) }
  }
}
