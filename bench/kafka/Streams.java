import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/**
 * Kafka Streams. Prints the seconds from its first record to the last acknowledgement.
 * Arguments: broker, input, output, records, some|all, threads, guarantee.
 */
public class Streams {
  static final LongAdder seen = new LongAdder(), passed = new LongAdder(), acknowledged = new LongAdder();

  public static class Counter implements ProducerInterceptor<byte[], byte[]> {
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) { return record; }
    public void onAcknowledgement(RecordMetadata metadata, Exception error) { if (error == null) acknowledged.increment(); }
    public void configure(Map<String, ?> settings) {}
    public void close() {}
  }

  public static void main(String[] args) throws Exception {
    boolean all = args[4].equals("all");
    Properties settings = new Properties();
    settings.putAll(Map.of(
        "bootstrap.servers", args[0], "application.id", args[2], "num.stream.threads", args[5], "processing.guarantee", args[6],
        "commit.interval.ms", 1000, "state.dir", "state", "default.key.serde", Serdes.ByteArraySerde.class,
        "default.value.serde", Serdes.ByteArraySerde.class, "producer.interceptor.classes", Counter.class.getName()));
    Orders.producing(args[0]).forEach((name, value) -> settings.put("producer." + name, value));
    Orders.consuming(args[0]).forEach((name, value) -> settings.put("consumer." + name, value));

    AtomicLong first = new AtomicLong();
    StreamsBuilder builder = new StreamsBuilder();
    builder.<byte[], byte[]>stream(args[1]).filter((key, value) -> {
      if (first.get() == 0) first.compareAndSet(0, System.nanoTime());
      boolean passes = Orders.passes(value, all);
      if (passes) passed.increment();
      seen.increment();
      return passes;
    }).to(args[2]);

    try (KafkaStreams streams = new KafkaStreams(builder.build(), settings)) {
      streams.start();
      while (seen.sum() < Long.parseLong(args[3]) || acknowledged.sum() < passed.sum()) Thread.sleep(5);
      System.out.println((System.nanoTime() - first.get()) / 1e9);
    }
  }
}
