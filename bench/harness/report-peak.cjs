// Preloaded into every Node contender, to report its peak resident memory in KiB.
const { readFileSync, writeFileSync } = require('node:fs')

// On Linux, maxRSS starts from the peak of the parent process.
const peak = () =>
  process.platform === 'linux'
    ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
    : `${process.resourceUsage().maxRSS}`

if (require('node:worker_threads').isMainThread) process.on('exit', () => writeFileSync(process.env.PEAK_FILE, peak()))
