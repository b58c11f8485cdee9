package shop;

import java.util.List;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseWindowedBolt.Count;
import org.apache.storm.topology.base.BaseWindowedBolt.Duration;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.builtin.Sum;
import org.apache.storm.trident.testing.FixedBatchSpout;
import org.apache.storm.trident.testing.MemoryMapState;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Submits one of the test topologies: {@code Shop NAME FOLDER}. Its results go to FOLDER/NAME. */
public final class Shop {
    public static void main(String[] args) throws Exception {
        if (args.length != 2) {
            System.out.println("usage: Shop NAME FOLDER");
            System.exit(2);
        }
        StormSubmitter.submitTopology(args[0], conf(args[0], args[1]), topology(args[0], args[1]));
        System.exit(0);
    }

    /** Runs topologies on a LocalCluster until it is killed: {@code Shop$Local FOLDER NAME...}. */
    public static final class Local {
        public static void main(String[] args) throws Exception {
            try (LocalCluster cluster = new LocalCluster()) {
                for (String name : List.of(args).subList(1, args.length)) {
                    cluster.submitTopology(name, conf(name, args[0]), topology(name, args[0]));
                }
                Thread.sleep(Long.MAX_VALUE);
            }
        }
    }

    static Config conf(String name, String folder) {
        Config conf = new Config();
        conf.put("results", folder + "/" + name);
        conf.put(Config.TOPOLOGY_AUTO_TASK_HOOKS, List.of(Parts.AckWatcher.class.getName()));
        conf.setMessageTimeoutSecs(name.equals("faults") || name.equals("crash") ? 2 : 600);
        if (name.equals("crash")) {
            conf.setMaxSpoutPending(1);
        }
        return conf;
    }

    static StormTopology topology(String name, String folder) {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("numbers", new Parts.Numbers(4));
        switch (name) {
            case "plain" -> plain(builder, folder + "/" + name);
            case "faults" -> {
                builder.setBolt("flaky", new Parts.Flaky()).shuffleGrouping("numbers");
                builder.setBolt("picky", new Parts.Picky()).shuffleGrouping("flaky");
                builder.setBolt("sink", new Parts.Sink()).shuffleGrouping("picky");
            }
            case "crash" -> builder.setBolt("crasher", new Parts.Crasher()).shuffleGrouping("numbers");
            case "stateful" -> {
                builder.setBolt("totals", new Parts.Totals()).shuffleGrouping("numbers");
                builder.setBolt("sink", new Parts.Sink()).shuffleGrouping("numbers");
            }
            default -> {
                return trident(folder + "/" + name);
            }
        }
        return builder.createTopology();
    }

    private static void plain(TopologyBuilder builder, String results) {
        builder.addWorkerHook(new Parts.Greeting());
        builder.setBolt("orders", new Parts.Orders(), 2).shuffleGrouping("numbers");
        builder.setBolt("by-order", new Parts.Sink(), 3).fieldsGrouping("orders", new Fields("order"));
        builder.setBolt("dealer", new Parts.Dealer()).localOrShuffleGrouping("numbers");
        builder.setBolt("keyed", new Parts.Sink(), 2).setNumTasks(3).fieldsGrouping("dealer", new Fields("key"));
        builder.setBolt("direct", new Parts.Sink(), 2).directGrouping("dealer", "picked");
        builder.setBolt("custom", new Parts.Sink(), 2).customGrouping("numbers", new Parts.Multiples(4));
        builder.setBolt("ticker", new Parts.Ticker()).noneGrouping("numbers");
        builder.setBolt("lambda", tuple -> Parts.note(results, "lambda " + tuple.getValue(0))).shuffleGrouping("numbers");
        builder.setBolt("pairs", new Parts.Sum().withTumblingWindow(Count.of(2))).globalGrouping("numbers");
        builder.setBolt("all", new Parts.Sink(), 2).allGrouping("pairs");

        builder.setSpout("events", new Parts.Numbers(5));
        builder.setBolt("timed", new Parts.Sum().withTumblingWindow(Duration.seconds(2)).withTimestampField("at")
            .withWatermarkInterval(Duration.of(100)).withLag(Duration.of(500))).shuffleGrouping("events");
        builder.setBolt("global", new Parts.Sink(), 2).globalGrouping("timed");
    }

    private static StormTopology trident(String results) {
        TridentTopology trident = new TridentTopology();
        trident.newStream("sales", new FixedBatchSpout(new Fields("city", "amount"), 2,
                new Values("Oslo", 1), new Values("Rome", 2), new Values("Oslo", 3), new Values("Oslo", 4)))
            .groupBy(new Fields("city"))
            .persistentAggregate(new MemoryMapState.Factory(), new Fields("amount"), new Sum(), new Fields("total"))
            .parallelismHint(2)
            .newValuesStream()
            .peek(tuple -> Parts.note(results, "total " + tuple));
        return trident.build();
    }
}
