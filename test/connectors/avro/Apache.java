import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.temporal.Temporal;
import java.util.*;
import org.apache.avro.Conversions;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;

/** Prints each container as a JSON array, and writes it again to FILE.CODEC with every codec. */
public class Apache {
  static Object plain(Object value) {
    if (value instanceof GenericRecord record) {
      var fields = new LinkedHashMap<String, Object>();
      for (var field : record.getSchema().getFields()) fields.put(field.name(), plain(record.get(field.pos())));
      return fields;
    }
    if (value instanceof Map<?, ?> map) {
      var entries = new TreeMap<String, Object>();
      map.forEach((key, item) -> entries.put(key.toString(), plain(item)));
      return entries;
    }
    if (value instanceof List<?> list) return list.stream().map(Apache::plain).toList();
    if (value instanceof GenericFixed fixed) return fixed.bytes();
    if (value instanceof ByteBuffer buffer) return Arrays.copyOf(buffer.array(), buffer.limit());
    if (value instanceof BigDecimal decimal) return decimal.toPlainString();
    if (value instanceof Float single) return single.doubleValue();
    var isText = value instanceof CharSequence || value instanceof GenericEnumSymbol || value instanceof Temporal;
    return isText ? value.toString() : value;
  }

  public static void main(String[] paths) throws Exception {
    var data = new GenericData();
    List.of(
            new Conversions.DecimalConversion(),
            new Conversions.UUIDConversion(),
            new TimeConversions.DateConversion(),
            new TimeConversions.TimeMillisConversion(),
            new TimeConversions.TimeMicrosConversion(),
            new TimeConversions.TimestampMillisConversion(),
            new TimeConversions.TimestampMicrosConversion(),
            new TimeConversions.TimestampNanosConversion(),
            new TimeConversions.LocalTimestampMillisConversion(),
            new TimeConversions.LocalTimestampMicrosConversion(),
            new TimeConversions.LocalTimestampNanosConversion())
        .forEach(data::addLogicalTypeConversion);
    for (var path : paths) {
      var records = new ArrayList<Object>();
      var reader = new DataFileReader<>(new File(path), new GenericDatumReader<>(null, null, data));
      reader.forEach(records::add);
      System.out.write(new ObjectMapper().writeValueAsBytes(plain(records)));
      System.out.println();
      for (var codec : List.of("null", "deflate", "snappy", "zstandard", "bzip2")) {
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(reader.getSchema(), data))) {
          writer.setCodec(CodecFactory.fromString(codec)).setSyncInterval(512);
          writer.create(reader.getSchema(), new File(path + "." + codec));
          for (var record : records) writer.append(record);
        }
      }
    }
  }
}
