const paths = {
  logo: 'M2 5.5q3-3 6 0t6 0M2 10.5q3-3 6 0t6 0',
  from: 'M2.5 3v10M6 8h8M11 5l3 3-3 3',
  to: 'M13.5 3v10M2 8h8M7 5l3 3-3 3',
  filter: 'M2.5 3h11L9.5 8.5V13l-3-1.5v-3z',
  route: 'M2 8h4l3-4h5M6 8l3 4h5',
  derive: 'M11.5 2.5c-2.5-.5-3 1-3.5 5.5s-1 6-3.5 5.5M5 6.5h6',
  lookup: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5l3 3',
  rules: 'M2 4.5 3.5 6 6 3M8.5 4.5H14M2 11.5 3.5 13 6 10M8.5 11.5H14',
  sort: 'M2.5 4h11M2.5 8h7M2.5 12h3',
  aggregate: 'M12 4.5V3H4l4.5 5L4 13h8v-1.5',
  profile: 'M3 13V8M6.3 13V3M9.7 13V6M13 13v-3',
  columns: 'M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10',
  stage: 'M8 2l6 6-6 6-6-6z',
  play: 'M4.5 3v10l8-5z',
  stop: 'M4 4h8v8H4z',
  eye: 'M1.5 8C4.5 2.5 11.5 2.5 14.5 8c-3 5.5-10 5.5-13 0M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3',
  plus: 'M8 3v10M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  undo: 'M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7',
  redo: 'M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3',
  reload: 'M13.5 2.5V6H10M13.2 6A5.5 5.5 0 1 0 13.3 9.5',
  theme: 'M8 2a6 6 0 1 0 6 6.5A4.5 4.5 0 0 1 8 2',
  alert: 'M8 2.5l6 11H2zM8 7v2.5M8 11.5v.1',
  up: 'M4 10l4-4 4 4',
  down: 'M4 6l4 4 4-4',
}

export type IconName = keyof typeof paths

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  )
}

const alike: Record<string, IconName> = {
  partition: 'route',
  distinct: 'filter',
  limit: 'filter',
  map: 'derive',
  flatMap: 'derive',
  select: 'columns',
  drop: 'columns',
  rename: 'columns',
  scd: 'to',
}

export function VerbIcon({ verb }: { verb: string }) {
  const name = Object.hasOwn(paths, verb) ? (verb as IconName) : Object.hasOwn(alike, verb) ? alike[verb] : 'stage'
  return (
    <span className={`verb-icon ${name === 'from' || name === 'to' ? name : ''}`}>
      <Icon name={name} />
    </span>
  )
}

export function IconButton(props: { icon: IconName; label: string; disabled?: boolean; onClick(): void }) {
  const { icon, label, ...rest } = props
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  )
}
