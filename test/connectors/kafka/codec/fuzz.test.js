import { fileURLToPath } from 'node:url'
import t from 'tap'
import { workspace } from '../../../support/workspace.js'

t.test('damaged and oversized batches fail clearly, in bounded memory', async (t) => {
  const script = fileURLToPath(new URL('fuzz.js', import.meta.url))
  const { status, stdout, stderr } = await workspace(t).node(['--max-old-space-size=64', script])
  t.same({ status, stderr }, { status: 0, stderr: '' })
  const { read, refused, peakMiB } = JSON.parse(stdout)
  t.ok(read > 100 && refused > 1000 && peakMiB < 250, stdout.trim())
})
