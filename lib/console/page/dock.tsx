import { useState } from 'react'
import { moveFocus } from './arrows.js'
import { IconButton } from './icon.js'
import { type Tab, useJob } from './job.js'
import { PortSelect } from './port-select.js'
import { Activity } from './views/activity.js'
import { Faults } from './views/faults.js'
import { ProfileView } from './views/profile.js'
import { Rows } from './views/rows.js'
import { Rules } from './views/rules.js'
import { Tester } from './views/tester.js'

const watchingTabs: Tab[] = ['Rows', 'Profile', 'Activity']
const editingTabs: Tab[] = ['Rows', 'Expression', 'Rules', 'Profile', 'Activity', 'Faults']

export function Dock() {
  const { view, tab, setTab, at, showRows, faults, isChecked, ruleDrafts } = useJob()
  const [chosenTall, setTall] = useState<boolean>()
  const isTall = chosenTall ?? tab === 'Rules'
  return (
    <section className={isTall ? 'dock tall' : 'dock'} aria-label="Details">
      <header>
        <div role="tablist" onKeyDown={(event) => moveFocus(event, '[role=tab]', ['ArrowLeft', 'ArrowRight'])?.click()}>
          {(view.editing ? editingTabs : watchingTabs).map((name) => (
            <button
              type="button"
              role="tab"
              key={name}
              aria-selected={name === tab}
              tabIndex={name === tab ? 0 : -1}
              onClick={() => setTab(name)}
            >
              {name}
              {name === 'Rules' && ruleDrafts.all.size > 0 && <span className="dot unsaved" title="Not saved" />}
              {name === 'Faults' && faults.length > 0 && (
                <span className={isChecked ? 'tag error' : 'tag'}>{faults.length}</span>
              )}
            </button>
          ))}
        </div>
        {at && ['Rows', 'Expression', 'Profile'].includes(tab) && (
          <PortSelect label="Port" value={at} onChange={showRows} />
        )}
        <IconButton
          icon={isTall ? 'down' : 'up'}
          label={isTall ? 'Make the panel smaller' : 'Make the panel larger'}
          onClick={() => setTall(!isTall)}
        />
      </header>
      <div role="tabpanel" aria-label={tab}>
        {tab === 'Rows' && <Rows />}
        {tab === 'Profile' && <ProfileView />}
        {tab === 'Activity' && <Activity />}
        {tab === 'Faults' && <Faults />}
        {tab === 'Rules' && <Rules />}
        {/* It holds what the user has typed, so it stays while another is shown. */}
        {view.editing && <Tester />}
      </div>
    </section>
  )
}
