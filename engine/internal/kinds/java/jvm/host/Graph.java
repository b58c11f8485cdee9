package stormtui.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.storm.Config;
import org.apache.storm.Constants;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.SpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.StreamInfo;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.serialization.KryoValuesSerializer;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;

/** The running topology, in the forms that Storm's contexts take. */
final class Graph {
    final String id;
    final String codeDir;
    final Handles handles;
    final StormTopology topology = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
    final Map<String, Map<String, Fields>> fields = new HashMap<>();
    final Map<String, Object> conf;
    /** Those of Kryo that have been reported. */
    final Set<String> refusals = ConcurrentHashMap.newKeySet();

    private final Map<String, Object> defaults = Utils.readDefaultConfig();
    private final Map<String, Object> forced = new HashMap<>();
    private final Map<GlobalStreamId, Stream> streams = new HashMap<>();
    private final Map<Integer, Worker> workers = new ConcurrentHashMap<>();
    private Layout lastLayout;
    private KryoValuesSerializer kryo;

    /** What the tasks of one life of a worker share. */
    static final class Worker {
        final Map<String, Object> resources = new ConcurrentHashMap<>();
        final StormMetricRegistry metrics = new StormMetricRegistry();
    }

    /** Which component each task runs. */
    static final class Layout {
        final Map<Integer, String> components = new HashMap<>();
        final Map<String, List<Integer>> tasks = new HashMap<>();
        private final List<String> ids;

        Layout(List<String> ids) {
            this.ids = ids;
            for (int task = 1; task <= ids.size(); task++) {
                components.put(task, ids.get(task - 1));
                tasks.computeIfAbsent(ids.get(task - 1), key -> new ArrayList<>()).add(task);
            }
        }
    }

    Graph(Message request, Handles handles) throws IOException, InterruptedException {
        this.handles = handles;
        id = request.text("id");
        codeDir = request.text("dir");
        forced.put(Config.STORM_ID, id);
        forced.put(Config.TOPOLOGY_NAME, request.text("name"));
        forced.put(Config.STORM_CLUSTER_MODE, "distributed");
        // Load-aware shuffle reads tables that only Storm's worker keeps.
        forced.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        declare(Constants.SYSTEM_COMPONENT_ID, Constants.SYSTEM_TICK_STREAM_ID, Collections.singletonList("rate_secs"));
        request.maps("components").forEach(this::add);
        for (Message component : request.maps("components")) {
            for (Message input : component.maps("inputs")) {
                Stream stream = stream(input.text("from"), input.text("stream"));
                if (stream != null) {
                    stream.leavesJava |= component.get("object") == null;
                    stream.staysInJava |= component.get("object") != null;
                }
            }
        }
        if (TridentStore.isNeeded(topology, conf(request.text("conf")))) {
            forced.put(Config.TRANSACTIONAL_ZOOKEEPER_SERVERS, Arrays.asList("127.0.0.1"));
            forced.put(Config.TRANSACTIONAL_ZOOKEEPER_PORT, TridentStore.start());
        }
        conf = conf(request.text("conf"));
    }

    /** Parses conf as this Storm does, since its releases differ on Integer and Long. */
    Map<String, Object> conf(String json) {
        Map<String, Object> merged = new HashMap<>(defaults);
        merged.putAll(Utils.parseJson(json));
        merged.putAll(forced);
        // As Nimbus does where ZooKeeper has no authentication.
        if (merged.get(Config.STORM_ZOOKEEPER_SUPERACL) == null) {
            merged.remove(Config.STORM_ZOOKEEPER_TOPOLOGY_AUTH_SCHEME);
            merged.remove(Config.STORM_ZOOKEEPER_TOPOLOGY_AUTH_PAYLOAD);
        }
        return merged;
    }

    private void declare(String component, String stream, List<String> names) {
        fields.computeIfAbsent(component, key -> new HashMap<>()).put(stream, new Fields(names));
        streams.put(new GlobalStreamId(component, stream), new Stream(this, component, stream, names));
    }

    private void add(Message component) {
        String name = component.text("id");
        ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
        common.set_parallelism_hint(component.number("parallelism"));
        common.set_json_conf(component.text("conf"));
        fields.putIfAbsent(name, new HashMap<>());
        for (Message output : component.maps("outputs")) {
            declare(name, output.text("id"), output.texts("fields"));
            common.put_to_streams(output.text("id"), new StreamInfo(output.texts("fields"), output.flag("direct")));
        }
        for (Message input : component.maps("inputs")) {
            common.put_to_inputs(new GlobalStreamId(input.text("from"), input.text("stream")), grouping(input));
        }
        ComponentObject code = ComponentObject.serialized_java(component.bytes("object"));
        if (component.flag("bolt")) {
            topology.put_to_bolts(name, new Bolt(code, common));
        } else {
            topology.put_to_spouts(name, new SpoutSpec(code, common));
        }
    }

    /** A grouping that Storm lacks shows as shuffle. stormtui applies it. */
    private static Grouping grouping(Message input) {
        if (input.get("object") != null) {
            return Grouping.custom_serialized(input.bytes("object"));
        }
        switch (input.text("grouping")) {
            case "fields":
                return Grouping.fields(input.texts("fields"));
            case "global":
                return Grouping.fields(new ArrayList<>());
            case "partial_key":
                return Grouping.custom_serialized(Utils.javaSerialize(new PartialKeyGrouping(new Fields(input.texts("fields")))));
            case "all":
                return Grouping.all(new NullStruct());
            case "none":
                return Grouping.none(new NullStruct());
            case "direct":
                return Grouping.direct(new NullStruct());
            case "local_or_shuffle":
            case "local_first":
                return Grouping.local_or_shuffle(new NullStruct());
            default:
                return Grouping.shuffle(new NullStruct());
        }
    }

    Stream stream(String component, String stream) {
        return streams.get(new GlobalStreamId(component, stream));
    }

    /** Returns a new copy of a component's object. */
    Object instantiate(String component) {
        Bolt bolt = topology.get_bolts().get(component);
        return Utils.getSetComponentObject(bolt != null ? bolt.get_bolt_object() : topology.get_spouts().get(component).get_spout_object());
    }

    /** A worker is known by its first task, since ports repeat from host to host. */
    Worker worker(Message request) {
        return workers.computeIfAbsent(request.numbers("worker").get(0), first -> new Worker());
    }

    synchronized Layout layout(Message request) {
        List<String> ids = request.texts("tasks");
        if (lastLayout == null || !lastLayout.ids.equals(ids)) {
            lastLayout = new Layout(ids);
        }
        return lastLayout;
    }

    /** Returns why Storm could not send a value to another worker, or null. */
    synchronized String kryoRefusal(Object value) {
        try {
            if (kryo == null) {
                kryo = new KryoValuesSerializer(conf);
            }
            kryo.serializeObject(value);
            return null;
        } catch (RuntimeException | StackOverflowError e) {
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            return (root.getMessage() == null ? root.toString() : root.getMessage()).split("\\R")[0];
        }
    }
}
