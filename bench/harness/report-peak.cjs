// Preloaded into every Node contender, to report its peak resident memory in KiB.
if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => require('node:fs').writeFileSync(process.env.PEAK_FILE, `${process.resourceUsage().maxRSS}`))
}
