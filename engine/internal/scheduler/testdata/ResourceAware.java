import java.io.*;
import java.util.*;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.daemon.StormCommon;
import org.apache.storm.daemon.nimbus.Nimbus;
import org.apache.storm.generated.*;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.scheduler.*;
import org.apache.storm.scheduler.resource.ResourceAwareScheduler;
import org.apache.storm.scheduler.resource.normalization.*;
import org.apache.storm.utils.*;

/** Reads one case a line, as JSON, and prints what Storm's resource-aware scheduler makes of it. */
@SuppressWarnings("unchecked")
public class ResourceAware {
    public static void main(String[] args) throws Exception {
        Map<String, Object> defaults = Utils.readDefaultConfig();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            System.out.println("placed: " + place(defaults, (Map<String, Object>) JSONValue.parse(line)));
        }
        System.exit(0);
    }

    static String place(Map<String, Object> defaults, Map<String, Object> c) throws Exception {
        NormalizedResources.resetResourceNames();
        Map<String, Object> conf = Utils.merge(defaults, (Map<String, Object>) c.get("Conf"));
        conf.put("topology.name", "t");
        Map<String, SupervisorDetails> supervisors = new HashMap<>();
        Map<String, List<String>> racks = new HashMap<>();
        for (Map<String, Object> m : (List<Map<String, Object>>) c.get("Machines")) {
            String host = (String) m.get("Host");
            Map<String, Object> capacity = (Map<String, Object>) m.get("Capacity");
            Map<String, Double> resources = new HashMap<>();
            resources.put("cpu.pcore.percent", ((Number) capacity.get("CPU")).doubleValue());
            resources.put("memory.mb", ((Number) capacity.get("Memory")).doubleValue());
            Map<String, Number> generic = (Map<String, Number>) capacity.get("Generic");
            resources.put("gpu.count", generic == null ? 0 : generic.get("gpu.count").doubleValue());
            supervisors.put(host, new SupervisorDetails(host, host, null, (List<Number>) m.get("Ports"), resources));
            racks.computeIfAbsent((String) m.get("Rack"), rack -> new ArrayList<>()).add(host);
        }

        StormTopology topology = topology((List<Map<String, Object>>) c.get("Components"));
        Nimbus.setUpAckerExecutorConfigs("t", conf, conf, ServerUtils.getEstimatedWorkerCountForRasTopo(conf, topology));
        Map<String, List<Integer>> tasks = new TreeMap<>();
        new TreeMap<>(StormCommon.stormTaskInfo(topology, conf)).forEach((task, id) -> tasks.computeIfAbsent(id, k -> new ArrayList<>()).add(task));
        Map<String, Object> components = StormCommon.allComponents(StormCommon.systemTopology(conf, topology));
        Map<ExecutorDetails, String> executors = new HashMap<>();
        for (String id : tasks.keySet()) {
            for (List<Integer> range : Utils.partitionFixed(StormCommon.numStartExecutors(components.get(id)), tasks.get(id))) {
                executors.put(new ExecutorDetails(range.get(0), range.get(range.size() - 1)), id);
            }
        }

        Topologies all = new Topologies(new TopologyDetails("t-1", conf, topology, 1, executors, "owner"));
        StormMetricsRegistry metrics = new StormMetricsRegistry();
        Cluster cluster = new Cluster(new Nimbus.StandaloneINimbus(), new ResourceMetrics(metrics), supervisors, new HashMap<>(), all, conf);
        cluster.setNetworkTopography(racks);
        ResourceAwareScheduler scheduler = new ResourceAwareScheduler();
        scheduler.prepare(conf, metrics);
        scheduler.schedule(all, cluster);
        scheduler.cleanup();

        SchedulerAssignment assignment = cluster.getAssignmentById("t-1");
        if (assignment == null || assignment.getExecutors().size() < executors.size()) {
            return cluster.getStatus("t-1").contains("Internal Error") ? "crashed" : "refused";
        }
        Map<Integer, String> where = new TreeMap<>();
        assignment.getExecutorToSlot().forEach((e, slot) -> where.put(e.getStartTask(), slot.getId()));
        return String.join(" ", where.values());
    }

    static StormTopology topology(List<Map<String, Object>> components) {
        StormTopology t = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (Map<String, Object> c : components) {
            ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
            common.put_to_streams("default", new StreamInfo(List.of("k"), false));
            common.set_parallelism_hint((Integer) c.get("Parallelism"));
            common.set_json_conf(JSONValue.toJSONString(c.get("Conf")));
            ((Map<String, Boolean>) c.get("Shuffles")).forEach((from, shuffle) -> common.put_to_inputs(
                new GlobalStreamId(from, "default"), shuffle ? Grouping.shuffle(new NullStruct()) : Grouping.fields(List.of("k"))));
            ComponentObject code = ComponentObject.shell(new ShellComponent());
            if (common.get_inputs().isEmpty()) {
                t.put_to_spouts((String) c.get("ID"), new SpoutSpec(code, common));
            } else {
                t.put_to_bolts((String) c.get("ID"), new Bolt(code, common));
            }
        }
        return t;
    }
}
