// Preloaded into a run. It lets TEAR_AT bytes reach the run's files, and kills the process in the middle of that write.
const fs = require('node:fs')
const { syncBuiltinESMExports } = require('node:module')

let left = Number(process.env.TEAR_AT)
const { open } = fs.promises

fs.promises.open = async (...given) => {
  const file = await open(...given)
  const append = file.appendFile.bind(file)
  file.appendFile = (bytes) => {
    if (bytes.length <= left) {
      left -= bytes.length
      return append(bytes)
    }
    fs.writeSync(file.fd, bytes.subarray(0, left))
    process.kill(process.pid, 'SIGKILL')
  }
  return file
}
syncBuiltinESMExports()
