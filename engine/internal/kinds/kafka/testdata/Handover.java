import com.codahale.metrics.MetricSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.minidev.json.JSONValue;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;

/**
 * Runs Storm's KafkaSpout as a worker would, until it has emitted some records, and closes it.
 * It prints the spout's conf, and then each value that it acks.
 *
 * <p>Arguments: broker, topic, group, the number of records, and a value to leave unacked.
 */
public class Handover {
    public static void main(String[] args) {
        KafkaSpout<String, String> spout = new KafkaSpout<>(
            KafkaSpoutConfig.builder(args[0], args[1]).setProp("group.id", args[2]).build());
        System.out.println("conf " + JSONValue.toJSONString(spout.getComponentConfiguration()));

        Collector collector = new Collector();
        spout.open(new HashMap<>(), new Context(), new SpoutOutputCollector(collector));
        spout.activate();
        for (int done = 0; done < Integer.parseInt(args[3]); done++) {
            while (collector.ids.size() <= done) {
                spout.nextTuple();
            }
            if (!collector.values.get(done).equals(args[4])) {
                spout.ack(collector.ids.get(done));
                System.out.println("acked " + collector.values.get(done));
            }
        }
        spout.close();
    }

    static class Context extends TopologyContext {
        Context() {
            super(null, Map.of(), Map.of(1, "in"), Map.of("in", List.of(1)), Map.of(), Map.of(), "java-1-1", "", "",
                1, 6700, List.of(1), Map.of(), Map.of(), Map.of(), Map.of(), null, null);
        }

        @Override
        public void registerMetricSet(String prefix, MetricSet set) {}
    }

    static class Collector implements ISpoutOutputCollector {
        final List<Object> ids = new ArrayList<>();
        final List<Object> values = new ArrayList<>();

        public List<Integer> emit(String stream, List<Object> tuple, Object id) {
            ids.add(id);
            values.add(tuple.get(4));
            return List.of();
        }

        public void emitDirect(int task, String stream, List<Object> tuple, Object id) {}

        public long getPendingCount() {
            return 0;
        }

        public void flush() {}

        public void reportError(Throwable error) {
            throw new IllegalStateException(error);
        }
    }
}
