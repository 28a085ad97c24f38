import { type BuiltIn, builtInNames, loadBuiltIn, type PartKind } from '../catalog.js'
import type { UserFunction } from '../expression/scope.js'
import type { Component, Described } from './spec.js'

/** A component, and where another thread can load it, if it can. */
export interface Part<Definition> {
  definition: Definition
  module?: BuiltIn
}

type ComponentOf<Kind extends PartKind> = Extract<Component, { kind: Kind }>

const nameOf = (component: Component) => (component.kind === 'operator' ? component.verb : component.name)

/** The parts that a flow can name: the user's own, then the built-in ones. */
export class Parts {
  readonly functions: readonly UserFunction[]
  private readonly own: readonly Component[]

  constructor(use: Described['use'] = []) {
    this.functions = use.filter((part) => 'call' in part)
    this.own = use.filter((part): part is Component => !('call' in part))
  }

  names(kind: PartKind): string[] {
    return [...this.own.filter((component) => component.kind === kind).map(nameOf), ...builtInNames(kind)]
  }

  /** Loads every part of a kind, with its name. */
  all<Kind extends PartKind>(kind: Kind): Promise<[string, ComponentOf<Kind>][]> {
    const named = async (name: string): Promise<[string, ComponentOf<Kind>]> => [
      name,
      ((await this.load(kind, name)) as Part<ComponentOf<Kind>>).definition,
    ]
    return Promise.all(this.names(kind).map(named))
  }

  async load<Kind extends PartKind>(kind: Kind, name: string): Promise<Part<ComponentOf<Kind>> | undefined> {
    const own = this.own.find((component) => component.kind === kind && nameOf(component) === name)
    if (own) return { definition: own as ComponentOf<Kind> }
    const module = { kind, name }
    return builtInNames(kind).includes(name) ? { definition: await loadBuiltIn(module), module } : undefined
  }
}
