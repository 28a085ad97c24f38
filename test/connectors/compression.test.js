import t from 'tap'
import { deflate, gzip, snappy, TooLarge, zstd } from '../../dist/connectors/compression.js'

const text = Buffer.from('the quick brown fox, '.repeat(5000))

for (const [name, { compress, expand }] of Object.entries({ deflate, gzip, snappy, zstd })) {
  t.test(name, async (t) => {
    const packed = compress(text)
    t.ok(packed.length < text.length / 10)
    t.ok(text.equals(expand(packed, text.length)), 'a block may be as long as the limit')
    t.equal(expand(compress(new Uint8Array(0)), 10).length, 0)
    t.throws(() => expand(packed, text.length - 1), TooLarge)
    t.throws(() => expand(packed.subarray(0, -5), text.length), 'a block that is cut short')
    const zeros = compress(new Uint8Array(20 << 20))
    t.equal(expand(zeros, 20 << 20).length, 20 << 20)
    t.throws(() => expand(zeros, 1 << 20), TooLarge)
  })
}

t.test('zstd frames need not state their size, and a huge window costs nothing', async (t) => {
  // No size, a window of 1 GiB, then one last block that repeats "a" 1,000 times.
  const frame = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3, 0x43, 0x1f, 0, 0x61])
  t.equal(Buffer.from(zstd.expand(Buffer.concat([frame, frame]), 2000)).toString(), 'a'.repeat(2000))
  t.throws(() => zstd.expand(frame, 999), TooLarge)
})
