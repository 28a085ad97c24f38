# millrace run examples/extending/job.yaml
use:
  - parts.mjs
flow:
  - from: countdown:10
  - every: 3
  - derive:
      bar: STARS(n)
  - to: screen
