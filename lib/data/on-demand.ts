import { createRequire } from 'node:module'

/** Loads a package at its first use, where an `import` at the top would slow the start of every flow. */
export function onDemand<Module>(name: string): () => Module {
  let loaded: Module | undefined
  return () => {
    loaded ??= createRequire(import.meta.url)(name) as Module
    return loaded
  }
}
