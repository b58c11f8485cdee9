import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.storm.flux.FluxBuilder;
import org.apache.storm.flux.model.ExecutionContext;
import org.apache.storm.flux.model.TopologyDef;
import org.apache.storm.flux.parser.FluxParser;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.StormTopology;

/** Parses and builds Flux files with Storm's own code, and prints a line for each part of the result. */
public class Build {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            TopologyDef def = FluxParser.parseFile(file, false, true, null, false);
            StormTopology built = FluxBuilder.buildTopology(new ExecutionContext(def, FluxBuilder.buildConfig(def)));
            TreeSet<String> lines = new TreeSet<>();
            built.get_spouts().forEach((id, spout) -> describe(lines, id, spout.get_common()));
            built.get_bolts().forEach((id, bolt) -> describe(lines, id, bolt.get_common()));
            lines.add("hooks " + built.get_worker_hooks_size() + ", conf " + new TreeMap<>(def.getConfig()));
            lines.forEach(line -> System.out.println("> " + def.getName() + ": " + line));
        }
    }

    static void describe(TreeSet<String> lines, String id, ComponentCommon common) {
        TreeMap<String, Object> streams = new TreeMap<>();
        common.get_streams().forEach((name, stream) -> streams.put(name, stream.get_output_fields()));
        lines.add(id + " x" + common.get_parallelism_hint() + " " + streams + " " + common.get_json_conf());
        common.get_inputs().forEach((from, grouping) -> lines.add(
            id + " < " + from.get_componentId() + "/" + from.get_streamId() + " " + grouping.getSetField()));
    }
}
