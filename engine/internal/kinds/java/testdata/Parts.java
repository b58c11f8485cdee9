package shop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.storm.Config;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.BaseWorkerHook;
import org.apache.storm.hooks.info.BoltAckInfo;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.task.WorkerUserContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;
import org.apache.storm.windowing.TupleWindow;

/** Spouts and bolts of every sort. Each writes what it sees to the file that the conf names under "results". */
public final class Parts {
    static synchronized void note(Object file, String line) {
        try {
            Files.writeString(Path.of((String) file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> noted(Object file) {
        try {
            return Files.exists(Path.of((String) file)) ? Files.readAllLines(Path.of((String) file)) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Neither Serializable nor known to Kryo. */
    public record Order(String city, int amount) {
    }

    /** Emits 1 to count, replays what fails, and after a restart skips what was acked. */
    public static class Numbers extends BaseRichSpout {
        private final int count;
        private transient Deque<Integer> queue;
        private transient SpoutOutputCollector out;
        private transient Object results;
        private transient String id;

        public Numbers(int count) {
            this.count = count;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
            out = collector;
            results = conf.get("results");
            id = context.getThisComponentId();
            queue = new ArrayDeque<>();
            List<String> earlier = noted(results);
            for (int n = 1; n <= count; n++) {
                if (!earlier.contains(id + " acked " + n)) {
                    queue.add(n);
                }
            }
        }

        @Override
        public void nextTuple() {
            Integer n = queue.poll();
            if (n != null) {
                out.emit(new Values(n, 1000L * n), n);
            }
        }

        @Override
        public void ack(Object n) {
            note(results, id + " acked " + n);
        }

        @Override
        public void fail(Object n) {
            queue.add((Integer) n);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n", "at"));
        }
    }

    public abstract static class Rich extends BaseRichBolt {
        transient OutputCollector out;
        transient TopologyContext context;
        transient Object results;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            this.context = context;
            out = collector;
            results = conf.get("results");
        }

        void see(Object what) {
            note(results, context.getThisComponentId() + "[" + context.getThisTaskIndex() + "] " + what);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
        }
    }

    /** Notes each tuple with the classes of its values. */
    public static class Sink extends Rich {
        @Override
        public void execute(Tuple input) {
            see(input.getValues().stream().map(v -> v == null ? "null" : v.getClass().getSimpleName() + ":" + v).collect(Collectors.joining(" ")));
            out.ack(input);
        }
    }

    /** A basic bolt that emits values that only Java has. */
    public static class Orders extends BaseBasicBolt {
        private String city = "Oslo";
        public int factor = 1;

        public void setCity(String city) {
            this.city = city;
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            int n = input.getInteger(0);
            Object mixed = n % 2 == 0 ? (Object) (short) n : (Object) n;
            out.emit(new Values(new Order(n % 2 == 0 ? city : "Rome", n * factor), n / 10f, mixed, n == 1 ? null : List.of(n)));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("order", "share", "mixed", "list"));
        }
    }

    public static class RushOrders extends Orders {
    }

    /** Notes where its emits went, and also emits directly. */
    public static class Dealer extends Rich {
        @Override
        public void execute(Tuple input) {
            int n = input.getInteger(0);
            List<Integer> keyed = context.getComponentTasks("keyed");
            see(n + " went to " + out.emit(input, new Values("key" + n)).stream().map(keyed::indexOf).toList());
            out.emitDirect(context.getComponentTasks("direct").get(n % 2), "picked", input, new Values(n));
            out.ack(input);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key"));
            declarer.declareStream("picked", true, new Fields("n"));
        }
    }

    /** Sends a multiple of its step to every task, and the rest to the last. */
    public static class Multiples implements CustomStreamGrouping {
        private final int step;
        private transient List<Integer> tasks;

        public Multiples(int step) {
            this.step = step;
        }

        @Override
        public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targets) {
            tasks = targets;
        }

        @Override
        public List<Integer> chooseTasks(int sender, List<Object> values) {
            return ((Number) values.get(0)).intValue() % step == 0 ? tasks : tasks.subList(tasks.size() - 1, tasks.size());
        }
    }

    /** Holds its tuples until a tick finds that it has four. */
    public static class Ticker extends Rich {
        private final List<Tuple> held = new ArrayList<>();

        @Override
        public void execute(Tuple input) {
            if (!TupleUtils.isTick(input)) {
                held.add(input);
            } else if (held.size() == 4) {
                see("tick from " + input.getSourceTask() + " " + input.getFields() + input.getValues() + ", " + context.getResource("greeting"));
                held.forEach(out::ack);
                held.clear();
            }
        }

        @Override
        public Map<String, Object> getComponentConfiguration() {
            return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
        }
    }

    public static class Sum extends BaseWindowedBolt {
        private transient OutputCollector out;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            out = collector;
        }

        @Override
        public void execute(TupleWindow window) {
            out.emit(new Values(window.get().stream().mapToInt(t -> t.getInteger(0)).sum()));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("sum"));
        }
    }

    public static class Greeting extends BaseWorkerHook {
        @Override
        public void start(Map<String, Object> conf, WorkerUserContext context) {
            context.setResource("greeting", "hello from " + conf.get(Config.TOPOLOGY_NAME));
        }
    }

    public static class AckWatcher extends BaseTaskHook {
        private Object results;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context) {
            results = context.getThisComponentId().equals("ticker") ? conf.get("results") : null;
        }

        @Override
        public void boltAck(BoltAckInfo info) {
            if (results != null) {
                note(results, "task hook saw the ack of " + info.tuple.getValue(0));
            }
        }
    }

    /** The first time, it fails 2 and drops 3, which then times out. */
    public static class Flaky extends Rich {
        private final Set<Integer> seen = new HashSet<>();

        @Override
        public void execute(Tuple input) {
            int n = input.getInteger(0);
            boolean first = seen.add(n);
            if (first && n == 2) {
                out.fail(input);
            } else if (!first || n != 3) {
                out.emit(input, new Values(n));
                out.ack(input);
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    /** Throws FailedException at the first 4. */
    public static class Picky extends BaseBasicBolt {
        private boolean refused;

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            if (input.getInteger(0) == 4 && !refused) {
                refused = true;
                throw new FailedException();
            }
            out.emit(input.getValues());
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    /** Under the conf "crash", it throws at the first 2 and halts the JVM at the first 3. */
    public static class Crasher extends Sink {
        @Override
        public void execute(Tuple input) {
            int n = input.getInteger(0);
            Object diary = context.getConf().get("crash");
            if (diary != null && (n == 2 || n == 3) && !noted(diary).contains("at " + n)) {
                note(diary, "at " + n);
                if (n == 2) {
                    throw new IllegalStateException("two is too many");
                }
                Runtime.getRuntime().halt(9);
            }
            super.execute(input);
        }
    }

    /** Notes its state at the first commit that has all four numbers in it. */
    public static class Totals extends BaseStatefulBolt<KeyValueState<String, Integer>> {
        private transient KeyValueState<String, Integer> state;
        private transient OutputCollector out;
        private transient Object results;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            out = collector;
            results = conf.get("results");
        }

        @Override
        public void initState(KeyValueState<String, Integer> state) {
            this.state = state;
        }

        @Override
        public void execute(Tuple input) {
            int n = input.getInteger(0);
            String key = n % 2 == 0 ? "even" : "odd";
            state.put(key, state.get(key, 0) + n);
            out.ack(input);
        }

        @Override
        public void preCommit(long txid) {
            Map<String, Integer> totals = new TreeMap<>();
            state.forEach(entry -> totals.put(entry.getKey(), entry.getValue()));
            if (totals.values().stream().mapToInt(n -> n).sum() >= 10) {
                note(results, "committed " + totals);
            }
        }
    }

    public static class Pid extends Rich {
        @Override
        public void execute(Tuple input) {
            note(results, Long.toString(ProcessHandle.current().pid()));
            out.ack(input);
        }
    }

    /** Cannot be sent to a worker. */
    public static class Tied extends Sink {
        final Object lock = new Object();
    }
}
