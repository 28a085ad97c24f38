import { type KeyboardEvent, useEffect, useId, useLayoutEffect, useRef, useState } from 'react'
import { useJob } from '../job.js'
import { complete } from './completion.js'

interface Props {
  label: string
  value: string
  /** When it changes, the text goes back to `value`. */
  revision?: number
  placeholder?: string
  isInvalid?: boolean
  /** Makes it a field for an expression, which completes these names. */
  columns?: string[]
  /** Gets the text at each key. */
  onInput?(text: string): void
  /** Gets the text, if it has changed, on Enter and when the focus leaves. */
  onCommit?(text: string): void
}

/** Fixed to the window, so that no scrolling panel cuts it off. */
function placeBeside(field: HTMLElement | null) {
  const { left = 0, top = 0, bottom = 0 } = field?.getBoundingClientRect() ?? {}
  return {
    left: Math.min(left, innerWidth - 310),
    ...(bottom + 230 > innerHeight ? { bottom: innerHeight - top } : { top: bottom }),
  }
}

export function TextInput({ label, value, revision, placeholder, isInvalid, columns, onInput, onCommit }: Props) {
  const { editing } = useJob().view
  const [text, setText] = useState(value)
  const [offer, setOffer] = useState<ReturnType<typeof complete>>()
  const [active, setActive] = useState(0)
  const field = useRef<HTMLTextAreaElement>(null)
  const committed = useRef(value)
  const caret = useRef<number>()
  const listId = useId()
  const suggestions = offer?.suggestions ?? []

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new revision is a reason to run it.
  useEffect(() => {
    committed.current = value
    setText(value)
  }, [value, revision])
  useLayoutEffect(() => {
    if (caret.current !== undefined) field.current?.setSelectionRange(caret.current, caret.current)
    caret.current = undefined
  })

  function change(next: string) {
    setText(next)
    onInput?.(next)
  }
  function suggest({ value, selectionStart }: HTMLTextAreaElement, isAsked: boolean) {
    const params = Object.keys(Object(editing?.settings.options.params))
    setOffer(
      columns &&
        complete(value.slice(0, selectionStart), { columns, params, functions: editing?.functions ?? [] }, isAsked),
    )
    setActive(0)
  }
  function accept(index: number) {
    const head = text.slice(0, offer?.start) + suggestions[index].text
    caret.current = head.length
    change(head + text.slice(field.current?.selectionStart))
    setOffer(undefined)
  }
  function commit() {
    setOffer(undefined)
    if (text !== committed.current) onCommit?.(text)
    committed.current = text
  }

  function actionFor({ key, ctrlKey, metaKey, shiftKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>) {
    if (ctrlKey || metaKey) return key === ' ' ? () => suggest(currentTarget, true) : undefined
    if (shiftKey) return undefined
    const { length } = suggestions
    if (length === 0) return key === 'Enter' ? commit : undefined
    if (key === 'Enter' || key === 'Tab') return () => accept(active)
    if (key === 'Escape') return () => setOffer(undefined)
    const move = { ArrowDown: 1, ArrowUp: length - 1 }[key]
    return move === undefined ? undefined : () => setActive((active + move) % length)
  }

  return (
    <div className="text-input">
      <textarea
        ref={field}
        rows={1}
        className={columns ? 'code' : undefined}
        spellCheck={false}
        value={text}
        placeholder={placeholder}
        aria-label={label}
        aria-invalid={isInvalid}
        aria-autocomplete={columns && 'list'}
        aria-controls={suggestions.length > 0 ? listId : undefined}
        aria-activedescendant={suggestions.length > 0 ? `${listId}-${active}` : undefined}
        onChange={({ target }) => {
          change(target.value)
          suggest(target, false)
        }}
        onClick={() => setOffer(undefined)}
        onBlur={commit}
        onKeyDown={(event) => {
          const action = event.nativeEvent.isComposing ? undefined : actionFor(event)
          if (action) event.preventDefault()
          // What the text adds to the form must be there before the focus moves on.
          else if (event.key === 'Tab') commit()
          else if (/^(Arrow|Home|End)/.test(event.key)) setOffer(undefined)
          action?.()
        }}
      />
      {suggestions.length > 0 && (
        <div className="suggestions" role="listbox" id={listId} style={placeBeside(field.current)}>
          {suggestions.map(({ label, text, detail }, index) => (
            <div
              key={text}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onMouseDown={(event) => {
                event.preventDefault()
                accept(index)
              }}
            >
              <code>{label}</code> <span>{detail}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  )
}
