import backtype.storm.generated.Bolt;
import backtype.storm.generated.ComponentCommon;
import backtype.storm.generated.ComponentObject;
import backtype.storm.generated.GlobalStreamId;
import backtype.storm.generated.Grouping;
import backtype.storm.generated.NullStruct;
import backtype.storm.generated.SpoutSpec;
import backtype.storm.generated.StormTopology;
import backtype.storm.generated.StreamInfo;
import com.alibaba.jstorm.cluster.Common;
import com.alibaba.jstorm.daemon.supervisor.SupervisorInfo;
import com.alibaba.jstorm.schedule.TopologyAssignContext;
import com.alibaba.jstorm.schedule.default_assign.DefaultTopologyScheduler;
import com.alibaba.jstorm.schedule.default_assign.ResourceWorkerSlot;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Has JStorm's default scheduler place a chain of components, and prints the CPU time of that
 * call alone and then each worker. Arguments: components, tasks of each, workers, hosts, slots.
 */
public class Placement {
    public static void main(String[] args) throws Exception {
        int[] n = java.util.Arrays.stream(args).mapToInt(Integer::parseInt).toArray();
        for (int warmUp = 0; warmUp < 3; warmUp++) {
            new DefaultTopologyScheduler().assignTasks(context(n[0], 400, 100, 25, n[4]));
        }
        TopologyAssignContext context = context(n[0], n[1], n[2], n[3], n[4]);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadCpuTime();
        Set<ResourceWorkerSlot> workers = new DefaultTopologyScheduler().assignTasks(context);
        System.out.println("cpu " + (threads.getCurrentThreadCpuTime() - before) / 1e9);
        for (ResourceWorkerSlot worker : workers) {
            StringJoiner line = new StringJoiner(" ", "worker " + worker.getHostname() + " ", "");
            worker.getTasks().forEach(task -> line.add(context.getTaskToComponent().get(task)));
            System.out.println(line);
        }
    }

    static TopologyAssignContext context(int components, int tasks, int workers, int hosts, int slots) throws Exception {
        Map<Object, Object> conf = new HashMap<>(
                Map.of("topology.name", "bench", "topology.workers", workers, "topology.acker.executors", 1,
                        "storm.cluster.mode", "distributed"));
        StormTopology topology = chain(components, tasks);
        Map<Integer, String> taskToComponent =
                Common.getTaskToComponent(Common.mkTaskInfo(conf, Common.system_topology(conf, topology), "bench-1-1"));
        TopologyAssignContext context = new TopologyAssignContext();
        context.setTopologyId("bench-1-1");
        context.setAssignType(TopologyAssignContext.ASSIGN_TYPE_NEW);
        context.setRawTopology(topology);
        context.setStormConf(conf);
        context.setCluster(cluster(hosts, slots));
        context.setTaskToComponent(taskToComponent);
        context.setAllTaskIds(new HashSet<>(taskToComponent.keySet()));
        context.setDeadTaskIds(new HashSet<>());
        context.setUnstoppedTaskIds(new HashSet<>());
        taskToComponent.forEach((task, component) -> {
            if (component.equals(Common.TOPOLOGY_MASTER_COMPONENT_ID)) {
                context.setTopologyMasterTaskId(task);
            }
        });
        return context;
    }

    static StormTopology chain(int components, int tasks) {
        StormTopology topology = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (int i = 0; i < components; i++) {
            ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
            common.set_parallelism_hint(tasks);
            common.put_to_streams("default", new StreamInfo(List.of("value"), false));
            ComponentObject noCode = ComponentObject.serialized_java(new byte[0]);
            if (i == 0) {
                topology.put_to_spouts("c0", new SpoutSpec(noCode, common));
            } else {
                common.put_to_inputs(new GlobalStreamId("c" + (i - 1), "default"), Grouping.shuffle(new NullStruct()));
                topology.put_to_bolts("c" + i, new Bolt(noCode, common));
            }
        }
        return topology;
    }

    static Map<String, SupervisorInfo> cluster(int hosts, int slots) {
        Map<String, SupervisorInfo> cluster = new HashMap<>();
        for (int i = 1; i <= hosts; i++) {
            Set<Integer> ports = new HashSet<>();
            for (int port = 6900; port < 6900 + slots; port++) {
                ports.add(port);
            }
            SupervisorInfo supervisor = new SupervisorInfo("node" + i, "node" + i, ports);
            supervisor.setAvailableWorkerPorts(new HashSet<>(ports));
            cluster.put("node" + i, supervisor);
        }
        return cluster;
    }
}
