import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A hand-written consumer and producer. Prints the seconds from its first record to the last acknowledgement.
 * Arguments: broker, input, output, records.
 */
public class Loop {
  public static void main(String[] args) {
    Map<String, Object> consuming = Orders.consuming(args[0]);
    consuming.putAll(Map.of("group.id", args[2], "enable.auto.commit", false));
    try (var consumer = new KafkaConsumer<byte[], byte[]>(consuming);
        var producer = new KafkaProducer<byte[], byte[]>(Orders.producing(args[0]))) {
      consumer.subscribe(List.of(args[1]));
      long first = 0;
      for (long left = Long.parseLong(args[3]); left > 0; ) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          if (first == 0) first = System.nanoTime();
          if (Orders.passes(record.value(), false)) {
            producer.send(new ProducerRecord<>(args[2], null, record.timestamp(), record.key(), record.value()));
          }
          left--;
        }
      }
      producer.flush();
      consumer.commitSync();
      System.out.println((System.nanoTime() - first) / 1e9);
    }
  }
}
