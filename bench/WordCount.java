import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/**
 * Counts the words of words.txt in a LocalCluster, and leaves them in counts.csv.
 *
 * <p>Arguments: ackers, passes to warm up, passes to time, words in a pass. With no pass to time,
 * it ends at the first word.
 */
public final class WordCount {
    private static final List<Count> COUNTS = new CopyOnWriteArrayList<>();

    /**
     * Storm does not flush a last batch that was filled under back pressure until something else is
     * sent to the same task. This stream carries that something once the input has ended.
     */
    private static final String NUDGE = "nudge";

    public static void main(String[] args) {
        int status = 0;
        try {
            run(Integer.parseInt(args[0]), Integer.parseInt(args[1]), Integer.parseInt(args[2]), Long.parseLong(args[3]));
        } catch (Throwable e) {
            e.printStackTrace();
            status = 1;
        }
        System.out.flush();
        Runtime.getRuntime().halt(status); // an orderly end takes seconds and is not measured
    }

    private static void run(int ackers, int warmUp, int passes, long wordsPerPass) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("lines", new Lines(Math.max(warmUp + passes, 1), ackers > 0));
        builder.setBolt("split", new Split(), 2).shuffleGrouping("lines").allGrouping("lines", NUDGE);
        builder.setBolt("count", new Count(), 2).fieldsGrouping("split", new Fields("word")).allGrouping("split", NUDGE);
        new LocalCluster().submitTopology("bench", conf(ackers), builder.createTopology());

        await(1);
        System.out.println("BENCH first");
        if (passes == 0) {
            return;
        }
        long from = await(warmUp * wordsPerPass);
        long began = System.nanoTime();
        long to = await((warmUp + passes) * wordsPerPass);
        System.out.println("BENCH words/s " + (to - from) * 1e9 / (System.nanoTime() - began));
        try (PrintWriter out = new PrintWriter("counts.csv")) {
            COUNTS.forEach(task -> task.counts.forEach((word, n) -> out.println(word + "," + n[0])));
        }
    }

    /** Tuned for throughput: batches, and little sampling. */
    private static Config conf(int ackers) {
        Config conf = new Config();
        conf.setNumWorkers(1);
        conf.setNumAckers(ackers);
        conf.setMaxSpoutPending(1000);
        conf.setMessageTimeoutSecs(300);
        conf.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, 100);
        conf.put(Config.TOPOLOGY_STATS_SAMPLE_RATE, 0.001);
        conf.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        return conf;
    }

    /** Waits until that many words are counted, and returns how many are. */
    private static long await(long words) throws InterruptedException {
        while (true) {
            long counted = 0;
            for (Count task : COUNTS) {
                counted += task.words.get();
            }
            if (counted >= words) {
                return counted;
            }
            Thread.sleep(5);
        }
    }

    static final class Lines extends BaseRichSpout {
        private final boolean acked;
        private int passesLeft;
        private long nudged;
        private transient SpoutOutputCollector out;
        private transient BufferedReader file;

        Lines(int passes, boolean acked) {
            this.passesLeft = passes;
            this.acked = acked;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        @Override
        public void nextTuple() {
            try {
                String line = nextLine();
                if (line != null) {
                    out.emit(new Values(line), acked ? line : null);
                } else if (System.currentTimeMillis() - nudged > 10) {
                    nudged = System.currentTimeMillis();
                    out.emit(NUDGE, new Values());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private String nextLine() throws IOException {
            String line = file == null ? null : file.readLine();
            if (line != null || passesLeft == 0) {
                return line;
            }
            if (file != null) {
                file.close();
            }
            passesLeft--;
            file = Files.newBufferedReader(Path.of("words.txt"));
            return file.readLine();
        }

        @Override
        public void fail(Object line) {
            out.emit(new Values(line), line);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("line"));
            declarer.declareStream(NUDGE, new Fields());
        }
    }

    static final class Split extends BaseRichBolt {
        private transient OutputCollector out;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        @Override
        public void execute(Tuple line) {
            if (line.size() == 0) {
                out.emit(NUDGE, new Values());
                return;
            }
            for (String word : line.getString(0).split(" ")) {
                out.emit(line, new Values(word));
            }
            out.ack(line);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
            declarer.declareStream(NUDGE, new Fields());
        }
    }

    static final class Count extends BaseRichBolt {
        private final Map<String, long[]> counts = new HashMap<>();
        private final AtomicLong words = new AtomicLong();
        private transient OutputCollector out;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
            COUNTS.add(this);
        }

        @Override
        public void execute(Tuple word) {
            if (word.size() == 0) {
                return;
            }
            counts.computeIfAbsent(word.getString(0), key -> new long[1])[0]++;
            words.lazySet(words.get() + 1);
            out.ack(word);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }
}
