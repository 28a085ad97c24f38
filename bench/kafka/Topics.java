import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Fills, checks and probes topics with Kafka's own clients. Arguments: command, broker, topic, and the command's own. */
public class Topics {
  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "fill" -> fill(args[1], args[2], Path.of(args[3]), args[4]);
      case "digest" -> digest(args[1], args[2]);
      default -> delay(args[1], args[2], args[3], Integer.parseInt(args[4]));
    }
  }

  /** The producer as it comes, with no tuning. */
  static KafkaProducer<byte[], byte[]> stockProducer(String broker, Map<String, Object> more) {
    Map<String, Object> settings = Orders.producing(broker);
    settings.keySet().removeAll(List.of("batch.size", "linger.ms", "buffer.memory"));
    settings.putAll(more);
    return new KafkaProducer<>(settings);
  }

  /** One record for each line of a file. */
  static void fill(String broker, String topic, Path lines, String compression) throws Exception {
    try (var producer = stockProducer(broker, Map.of("compression.type", compression)); var reader = Files.newBufferedReader(lines)) {
      int count = 0;
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        producer.send(new ProducerRecord<>(topic, ("c" + count++ % 110_000).getBytes(), line.getBytes(StandardCharsets.UTF_8)));
      }
    }
  }

  static KafkaConsumer<byte[], byte[]> readerOf(String broker, String topic) {
    Map<String, Object> settings = Orders.consuming(broker);
    settings.put("isolation.level", "read_committed");
    var consumer = new KafkaConsumer<byte[], byte[]>(settings);
    consumer.assign(consumer.partitionsFor(topic).stream().map(each -> new TopicPartition(topic, each.partition())).toList());
    return consumer;
  }

  /** Prints the number of records, and a sum over their partitions, keys and values. */
  static void digest(String broker, String topic) {
    try (var consumer = readerOf(broker, topic)) {
      var ends = consumer.endOffsets(consumer.assignment());
      long count = 0, sum = 0;
      while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          CRC32C checksum = new CRC32C();
          checksum.update(ByteBuffer.allocate(4).putInt(0, record.partition()));
          checksum.update(record.key());
          checksum.update(record.value());
          sum += checksum.getValue();
          count++;
        }
      }
      System.out.println(count + " records, " + sum);
    }
  }

  /** Sends 1,000 records a second, and prints the 99th percentile of their way to `output`, in seconds, after a warm-up. */
  static void delay(String broker, String input, String output, int count) {
    Thread sender = new Thread(() -> {
      try (var producer = stockProducer(broker, Map.of("linger.ms", 0))) {
        for (long i = 0, start = System.nanoTime(); i < count; i++) {
          LockSupport.parkNanos(start + i * 1_000_000 - System.nanoTime());
          producer.send(new ProducerRecord<>(input, Long.toString(System.nanoTime()).getBytes(), "{\"total\":500}".getBytes()));
        }
      }
    });
    try (var consumer = readerOf(broker, output)) {
      consumer.poll(Duration.ofMillis(500));
      sender.start();
      List<Long> delays = new ArrayList<>();
      while (delays.size() < count) {
        for (var record : consumer.poll(Duration.ofMillis(100))) delays.add(System.nanoTime() - Long.parseLong(new String(record.key())));
      }
      List<Long> warm = delays.subList(count / 2, count);
      Collections.sort(warm);
      System.out.println(warm.get(warm.size() * 99 / 100) / 1e9);
    }
  }
}
