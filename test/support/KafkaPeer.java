import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.charset.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.*;

/** Kafka's own clients, driven by one line of JSON for each command. See kafka-peer.js. */
public class KafkaPeer {
  static final ObjectMapper json = new ObjectMapper();
  static final Map<String, KafkaProducer<byte[], byte[]>> openTransactions = new HashMap<>();
  static String brokers;
  static Admin admin;

  public static void main(String[] args) throws Exception {
    brokers = args[0];
    admin = Admin.create(Map.of("bootstrap.servers", brokers));
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      Object answer;
      try {
        answer = Collections.singletonMap("value", run(json.readTree(line)));
      } catch (Exception error) {
        answer = Map.of("error", error.toString());
      }
      System.out.write(json.writeValueAsBytes(answer));
      System.out.println();
    }
    System.exit(0);
  }

  static Object run(JsonNode command) throws Exception {
    String topic = command.path("topic").asText();
    var partition = new TopicPartition(topic, command.path("partition").asInt());
    switch (command.get("do").asText()) {
      case "read": return read(topic, command);
      case "write": return write(topic, command);
      case "endTransaction": return end(command.get("transaction").asText(), command.get("commit").asBoolean());
      case "createTopic":
        var shape = new NewTopic(topic, command.get("partitions").asInt(), (short) command.get("replicas").asInt());
        return admin.createTopics(List.of(shape.configs(texts(command.path("settings"))))).all().get();
      case "deleteTopic": return admin.deleteTopics(List.of(topic)).all().get();
      case "configure":
        var changes = texts(command.get("settings")).entrySet().stream()
            .map(each -> new AlterConfigOp(new ConfigEntry(each.getKey(), each.getValue()), AlterConfigOp.OpType.SET));
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return admin.incrementalAlterConfigs(Map.of(resource, changes.toList())).all().get();
      case "addPartitions":
        return admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(command.get("total").asInt()))).all().get();
      case "deleteRecords":
        return admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(command.get("before").asLong()))).all().get();
      case "partitions":
        return describe(topic).stream()
            .map(each -> Map.of("leader", each.leader() == null ? -1 : each.leader().id(), "inSync", each.isr().size())).toList();
      case "moveLeader": return moveLeader(partition);
      case "committed":
        var offsets = new TreeMap<String, Long>();
        admin.listConsumerGroupOffsets(command.get("group").asText()).partitionsToOffsetAndMetadata().get()
            .forEach((where, offset) -> offsets.put(where.toString(), offset.offset()));
        return offsets;
      case "isSettled": return ends(topic, IsolationLevel.READ_COMMITTED).equals(ends(topic, IsolationLevel.READ_UNCOMMITTED));
      case "members":
        String group = command.get("group").asText();
        return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().size();
      case "groups": return admin.listGroups().all().get().stream().map(GroupListing::groupId).toList();
      case "topics": return admin.listTopics().names().get();
      default: throw new IllegalArgumentException("unknown command");
    }
  }

  static Map<String, String> texts(JsonNode object) {
    var texts = new HashMap<String, String>();
    object.fieldNames().forEachRemaining(name -> texts.put(name, object.get(name).asText()));
    return texts;
  }

  static Map<String, Object> settings(JsonNode command) {
    var settings = new HashMap<String, Object>(texts(command.path("settings")));
    settings.put("bootstrap.servers", brokers);
    return settings;
  }

  static List<TopicPartitionInfo> describe(String topic) throws Exception {
    return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions();
  }

  static Map<TopicPartition, Long> ends(String topic, IsolationLevel isolation) throws Exception {
    var wanted = new HashMap<TopicPartition, OffsetSpec>();
    for (var each : describe(topic)) wanted.put(new TopicPartition(topic, each.partition()), OffsetSpec.latest());
    var ends = new HashMap<TopicPartition, Long>();
    admin.listOffsets(wanted, new ListOffsetsOptions(isolation)).all().get().forEach((where, end) -> ends.put(where, end.offset()));
    return ends;
  }

  /** Makes the replica after the leader the preferred one, and elects it. */
  static Object moveLeader(TopicPartition partition) throws Exception {
    var state = describe(partition.topic()).get(partition.partition());
    var replicas = new ArrayList<>(state.replicas().stream().map(Node::id).toList());
    Collections.rotate(replicas, -1 - replicas.indexOf(state.leader().id()));
    admin.alterPartitionReassignments(Map.of(partition, Optional.of(new NewPartitionReassignment(replicas)))).all().get();
    admin.electLeaders(ElectionType.PREFERRED, Set.of(partition)).all().get();
    return replicas.get(0);
  }

  static Object read(String topic, JsonNode command) throws Exception {
    var charset = Charset.forName(command.get("encoding").asText());
    var settings = settings(command);
    settings.putIfAbsent("isolation.level", "read_committed");
    settings.putAll(Map.of("max.poll.records", 100_000, "fetch.max.wait.ms", 20));
    var records = new ArrayList<Object>();
    try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var partitions = describe(topic).stream().map(each -> new TopicPartition(topic, each.partition())).toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      var ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (var record : consumer.poll(Duration.ofMillis(50))) {
          var headers = new ArrayList<Object>();
          for (var header : record.headers()) headers.add(Arrays.asList(header.key(), text(header.value(), charset)));
          records.add(Arrays.asList(record.partition(), record.offset(), record.timestamp(),
              text(record.key(), charset), text(record.value(), charset), headers));
        }
      }
    }
    return records;
  }

  static Object write(String topic, JsonNode command) throws Exception {
    var charset = Charset.forName(command.get("encoding").asText());
    String transaction = command.path("transaction").textValue();
    var producer = openTransactions.get(transaction);
    if (producer == null) {
      var settings = settings(command);
      if (transaction != null) settings.put("transactional.id", transaction);
      producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
      if (transaction != null) {
        producer.initTransactions();
        producer.beginTransaction();
        openTransactions.put(transaction, producer);
      }
    }
    var sent = new ArrayList<Future<RecordMetadata>>();
    for (var each : command.get("records")) {
      Integer partition = each.hasNonNull("partition") ? each.get("partition").asInt() : null;
      Long timestamp = each.hasNonNull("timestamp") ? each.get("timestamp").asLong() : null;
      var record = new ProducerRecord<>(topic, partition, timestamp, bytes(each.path("key"), charset), bytes(each.path("value"), charset));
      for (var header : each.path("headers")) record.headers().add(header.get(0).asText(), bytes(header.get(1), charset));
      sent.add(producer.send(record));
    }
    producer.flush();
    if (transaction == null) producer.close();
    for (var each : sent) each.get();
    return null;
  }

  static Object end(String transaction, boolean commit) {
    try (var producer = openTransactions.remove(transaction)) {
      if (commit) producer.commitTransaction();
      else producer.abortTransaction();
    }
    return null;
  }

  static String text(byte[] bytes, Charset charset) {
    return bytes == null ? null : new String(bytes, charset);
  }

  static byte[] bytes(JsonNode text, Charset charset) {
    return text.isTextual() ? text.textValue().getBytes(charset) : null;
  }
}
