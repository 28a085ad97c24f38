import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What the Java contenders share: the condition, and client settings tuned for throughput. */
final class Orders {
  private static final JsonFactory JSON = new JsonFactory();

  /** Reads the whole record with Jackson's streaming parser, and builds only the values that the condition needs. */
  static boolean passes(byte[] value, boolean all) {
    double total = 0;
    String region = "", day = "", start = "", end = "";
    try (JsonParser parser = JSON.createParser(value)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        parser.nextToken();
        switch (name) {
          case "total" -> total = parser.getDoubleValue();
          case "region" -> region = all ? "" : parser.getText();
          case "order_dt" -> day = all ? "" : parser.getText();
          case "start_dt" -> start = all ? "" : parser.getText();
          case "end_dt" -> end = all ? "" : parser.getText();
          default -> parser.skipChildren();
        }
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    if (all) return total >= 0;
    return total >= 250 && (region.equals("EU") || region.equals("UK")) && day.compareTo(start) >= 0 && day.compareTo(end) <= 0;
  }

  static Map<String, Object> producing(String broker) {
    return new HashMap<>(Map.of(
        "bootstrap.servers", broker, "acks", "all", "batch.size", 512 << 10, "linger.ms", 20, "buffer.memory", 128L << 20,
        "key.serializer", ByteArraySerializer.class, "value.serializer", ByteArraySerializer.class));
  }

  static Map<String, Object> consuming(String broker) {
    return new HashMap<>(Map.of(
        "bootstrap.servers", broker, "auto.offset.reset", "earliest", "max.poll.records", 10_000, "receive.buffer.bytes", 1 << 20,
        "key.deserializer", ByteArrayDeserializer.class, "value.deserializer", ByteArrayDeserializer.class));
  }
}
