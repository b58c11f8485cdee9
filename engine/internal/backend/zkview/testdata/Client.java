import backtype.storm.StormSubmitter;
import backtype.storm.generated.*;
import backtype.storm.utils.Utils;
import com.alibaba.jstorm.cluster.*;
import com.alibaba.jstorm.daemon.supervisor.SupervisorInfo;
import java.io.*;
import java.util.*;

/** Obeys lines of JSON: announces a supervisor that has no process, reports an error, or submits a topology. */
@SuppressWarnings("unchecked")
public class Client {
    public static void main(String[] args) throws Exception {
        System.setProperty("storm.jar", args[0]);
        StormClusterState state = Cluster.mk_storm_cluster_state(Utils.readStormConfig());
        java.lang.reflect.Field uploaded = StormSubmitter.class.getDeclaredField("submittedJar");
        uploaded.setAccessible(true);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            Map<String, Object> order = (Map<String, Object>) Utils.from_json(line);
            try {
                if (order.containsKey("Host")) {
                    announce(state, (String) order.get("Host"), Utils.getInt(order.get("Slots")));
                } else if (order.containsKey("Error")) {
                    state.report_task_error((String) order.get("ID"), 1, new IllegalStateException((String) order.get("Error")));
                } else {
                    uploaded.set(null, null); // it would use the last jar again, which Nimbus has moved
                    StormSubmitter.submitTopology((String) order.get("Name"), (Map) order.get("Conf"), topology((List) order.get("Components")));
                }
                System.out.println("answer: done");
            } catch (Exception refused) {
                System.out.println("answer: " + refused.toString().replace('\n', ' '));
            }
        }
        System.exit(0);
    }

    static void announce(StormClusterState state, String host, int slots) throws Exception {
        Set<Integer> ports = new HashSet<>();
        while (ports.size() < slots) {
            ports.add(6900 + ports.size());
        }
        SupervisorInfo info = new SupervisorInfo(host, "id-" + host, ports);
        info.setTimeSecs((int) (System.currentTimeMillis() / 1000));
        info.setUptimeSecs(1);
        state.supervisor_heartbeat(info.getSupervisorId(), info);
    }

    static StormTopology topology(List<Map<String, Object>> components) {
        StormTopology t = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (Map<String, Object> c : components) {
            ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
            common.put_to_streams("default", new StreamInfo(List.of("k"), false));
            common.set_parallelism_hint(Utils.getInt(c.get("Parallelism")));
            common.set_json_conf(Utils.to_json(c.get("Conf")));
            ComponentObject code = ComponentObject.shell(new ShellComponent("never", "run"));
            if (c.get("From").equals("")) {
                t.put_to_spouts((String) c.get("ID"), new SpoutSpec(code, common));
            } else {
                common.put_to_inputs(new GlobalStreamId((String) c.get("From"), "default"), Grouping.shuffle(new NullStruct()));
                t.put_to_bolts((String) c.get("ID"), new Bolt(code, common));
            }
        }
        return t;
    }
}
