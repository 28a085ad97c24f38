import { script } from '../harness/contenders.js'

export default function* ({ rows }) {
  const count = Math.ceil(rows / 3)
  const race = (name, way, peers) => ({
    name,
    outputs: ['out.csv'],
    contenders: {
      Millrace: script('flows/objects.js', way, count),
      ...Object.fromEntries(peers.map((peer) => [peer, script('peers/object-streams.js', peer, count)])),
    },
  })
  yield race('Object stream to object stream', 'stream', ['Highland', 'Transform'])
  yield race('Array to array', 'array', ['Array.filter'])
}
