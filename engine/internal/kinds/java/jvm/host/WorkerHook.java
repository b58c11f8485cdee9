package stormtui.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.storm.hooks.IWorkerHook;
import org.apache.storm.utils.Utils;

/** Runs an IWorkerHook for one worker. */
final class WorkerHook {
    private final Graph graph;
    private final Message request;

    WorkerHook(Graph graph, Message request) {
        this.graph = graph;
        this.request = request;
    }

    /** Replies once it has started and, when asked again, once it has shut down. */
    void serve(Link link) throws ReflectiveOperationException {
        IWorkerHook hook = Utils.javaDeserialize(request.bytes("object"), IWorkerHook.class);
        start(hook);
        link.send(Link.REPLY, null);
        link.next();
        hook.shutdown();
        link.send(Link.REPLY, null);
    }

    /** The class of the context differs among Storm's releases; its constructors start alike. */
    private void start(IWorkerHook hook) throws ReflectiveOperationException {
        Method start = Arrays.stream(IWorkerHook.class.getMethods())
            .filter(method -> method.getName().equals("start"))
            .min(Comparator.comparing(method -> method.getParameterTypes()[1].getSimpleName().equals("WorkerUserContext") ? 0 : 1))
            .orElseThrow(NoSuchMethodException::new);
        Constructor<?> constructor = start.getParameterTypes()[1].getConstructors()[0];
        Graph.Layout layout = graph.layout(request);
        Object[] known = {
            graph.topology, graph.conf, layout.components, layout.tasks, graph.fields, graph.id, graph.codeDir, request.text("pids"),
            request.number("port"), request.numbers("worker"), Context.DEFAULT_RESOURCES, graph.worker(request).resources,
        };
        start.invoke(hook, graph.conf, constructor.newInstance(Arrays.copyOf(known, constructor.getParameterCount())));
    }
}
