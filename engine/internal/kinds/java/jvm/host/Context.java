package stormtui.host;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.task.TopologyContext;

/** A task's TopologyContext. It follows a resize, which under JStorm's rules restarts no other task. */
final class Context extends TopologyContext {
    private static final int SHARED_THREADS = 4;
    static final Map<String, Object> DEFAULT_RESOURCES = Collections.singletonMap(SHARED_EXECUTOR, Executors.newFixedThreadPool(SHARED_THREADS));

    volatile Graph.Layout layout;

    Context(Graph graph, Graph.Layout layout, Message request, AtomicBoolean prepared) {
        super(graph.topology, graph.conf, layout.components, layout.tasks, graph.fields, new HashMap<>(), graph.id,
            graph.codeDir, request.text("pids"), request.number("task"), request.number("port"), request.numbers("worker"),
            DEFAULT_RESOURCES, graph.worker(request).resources, new HashMap<>(), new HashMap<>(), prepared, graph.worker(request).metrics);
        this.layout = layout;
    }

    @Override
    public String getComponentId(int task) {
        return task < 0 ? super.getComponentId(task) : layout.components.get(task);
    }

    @Override
    public List<Integer> getComponentTasks(String component) {
        return new ArrayList<>(layout.tasks.getOrDefault(component, Collections.emptyList()));
    }

    @Override
    public Map<Integer, String> getTaskToComponent() {
        return layout.components;
    }
}
