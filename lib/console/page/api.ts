import { useEffect, useState } from 'react'
import type { Calls, Live } from '../protocol.js'

const headers = { authorization: `Bearer ${new URLSearchParams(location.search).get('token')}` }

export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown))

export async function call<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name]['request'],
): Promise<Calls[Name]['reply']> {
  const response = await fetch(`/api/${name}`, { method: 'POST', headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error('The console has ended.')
  })
  if (!response.ok) throw new Error(await response.text())
  return response.json()
}

/**
 * Makes a call whenever its request or `version` changes, after `delay`. The last reply stays until the next has come,
 * and one that was overtaken is dropped.
 */
export function useCall<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name]['request'] | undefined,
  version: unknown,
  delay = 0,
): { reply?: Calls[Name]['reply']; error?: string; isCurrent: boolean } {
  const key = request && JSON.stringify([request, version])
  const [state, setState] = useState<{ key?: string; reply?: Calls[Name]['reply']; error?: string }>({})
  useEffect(() => {
    if (!key) return setState({})
    let isWanted = true
    const ask = () =>
      call(name, JSON.parse(key)[0]).then(
        (reply) => isWanted && setState({ key, reply }),
        (thrown) => isWanted && setState({ key, error: messageOf(thrown) }),
      )
    const timer = setTimeout(ask, delay)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [name, key, delay])
  return { ...state, isCurrent: state.key === key }
}

async function follow(onLive: (live: Live) => void, signal: AbortSignal): Promise<void> {
  const { body } = await fetch('/api/live', { headers, signal })
  const reader = (body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader()
  let unfinished = ''
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const lines = (unfinished + next.value).split('\n')
    unfinished = lines.pop() as string
    if (lines.length > 0) onLive(JSON.parse(lines.at(-1) as string))
  }
}

/** The latest figures, which stay once the server has gone. */
export function useLive(): Live & { hasEnded: boolean } {
  const [live, setLive] = useState<Live>({ flows: [], steps: [], isBusy: false })
  const [hasEnded, setHasEnded] = useState(false)
  useEffect(() => {
    const leaving = new AbortController()
    const end = () => setHasEnded(!leaving.signal.aborted)
    follow(setLive, leaving.signal).then(end, end)
    return () => leaving.abort()
  }, [])
  return { ...live, hasEnded }
}
