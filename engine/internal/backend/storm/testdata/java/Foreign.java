import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.flux.FluxBuilder;
import org.apache.storm.flux.model.*;
import org.apache.storm.flux.parser.FluxParser;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.testing.*;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.builtin.Count;
import org.apache.storm.trident.testing.*;
import org.apache.storm.tuple.*;

/** Submits the sorts of topology that only Java can make. */
public class Foreign {
    public static class Tally extends BaseStatefulBolt<KeyValueState<String, Long>> {
        public void initState(KeyValueState<String, Long> state) {}

        public void execute(Tuple input) {}
    }

    static void submit(Map<String, Object> nimbus, String fluxFile) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("tally", new Tally()).partialKeyGrouping("words", new Fields("word"));
        builder.setBolt("count", new TestWordCounter()).shuffleGrouping("words");
        StormSubmitter.submitTopology("stateful", nimbus, builder.createTopology());

        TridentTopology trident = new TridentTopology();
        trident.newStream("lines", new FixedBatchSpout(new Fields("line"), 3, new Values("a b")))
            .each(new Fields("line"), new Split(), new Fields("word"))
            .groupBy(new Fields("word"))
            .persistentAggregate(new MemoryMapState.Factory(), new Count(), new Fields("count"));
        StormSubmitter.submitTopology("trident", nimbus, trident.build());

        TopologyDef flux = FluxParser.parseFile(fluxFile, false, true, null, false);
        Config conf = FluxBuilder.buildConfig(flux);
        conf.putAll(nimbus);
        StormSubmitter.submitTopology(flux.getName(), conf, FluxBuilder.buildTopology(new ExecutionContext(flux, conf)));
    }
}
