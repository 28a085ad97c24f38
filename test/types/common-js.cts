import millrace = require('millrace')

millrace
  .flow()
  .from([{ n: 1 }])
  .toArray() satisfies Promise<{ n: number }[]>
