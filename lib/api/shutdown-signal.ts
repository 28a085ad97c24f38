let controller: AbortController | undefined

/**
 * A signal that SIGTERM or SIGINT aborts, with that name as its reason. A second one ends the process at once. The
 * library listens for none until this is called.
 */
export function shutdownSignal(): AbortSignal {
  if (!controller) {
    controller = new AbortController()
    process.on('SIGTERM', shutDown).on('SIGINT', shutDown)
  }
  return controller.signal
}

function shutDown(name: NodeJS.Signals): void {
  process.off('SIGTERM', shutDown).off('SIGINT', shutDown)
  controller?.abort(name)
}
