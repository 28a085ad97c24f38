// Events and a plain loop, which are quicker than a Transform between the two streams.
import avsc from 'avsc'

const [input] = process.argv.slice(2)
const { meta } = avsc.extractFileHeader(input)
const encoder = avsc.createFileEncoder('out.avro', meta['avro.schema'], { codec: meta['avro.codec'] })
const decoder = avsc.createFileDecoder(input)

/** A total is a double, or a decimal in cents. */
const isBig = (total) => (typeof total === 'number' ? total >= 250 : total.readIntBE(0, total.length) >= 25_000)

decoder.on('data', (order) => {
  const { total, region, order_dt: day } = order
  const passes = isBig(total) && (region === 'EU' || region === 'UK') && day >= order.start_dt && day <= order.end_dt
  if (passes && !encoder.write(order)) decoder.pause()
})
encoder.on('drain', () => decoder.resume())
decoder.on('end', () => encoder.end())
