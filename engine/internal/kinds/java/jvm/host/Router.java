package stormtui.host;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.daemon.GrouperFactory;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.grouping.LoadAwareCustomStreamGrouping;
import org.apache.storm.grouping.LoadMapping;

/** Applies Storm's own groupings to one stream of one task, since an emit returns its targets at once. */
final class Router {
    /** Its place among the outputs that stormtui listed. */
    final int index;
    final Stream stream;

    private final List<LoadAwareCustomStreamGrouping> groupings = new ArrayList<>();
    private final Context context;

    /** stormtui routes to the stream's other subscribers. */
    Router(Graph graph, Context context, int index, String streamId, List<String> subscribers) {
        this.context = context;
        this.index = index;
        stream = graph.stream(context.getThisComponentId(), streamId);
        for (String subscriber : subscribers) {
            Grouping grouping = context.getSources(subscriber).get(new GlobalStreamId(stream.component, streamId));
            List<Integer> targets = context.getComponentTasks(subscriber);
            if (!targets.isEmpty()) {
                LoadAwareCustomStreamGrouping prepared = GrouperFactory.mkGrouper(
                    context, stream.component, streamId, context.getThisOutputFields(streamId), grouping, targets, graph.conf);
                prepared.refreshLoad(new LoadMapping());
                groupings.add(prepared);
            }
        }
    }

    synchronized List<Integer> choose(List<Object> values) {
        List<Integer> tasks = new ArrayList<>(groupings.size());
        for (LoadAwareCustomStreamGrouping grouping : groupings) {
            if (grouping == GrouperFactory.DIRECT) {
                throw new IllegalArgumentException("stream \"" + stream.id + "\" is read by direct grouping, so it needs emitDirect");
            }
            tasks.addAll(grouping.chooseTasks(context.getThisTaskId(), values));
        }
        return tasks;
    }

    /** Answers, tuple by tuple, a sender that is not Java and whose subscriber has a Java grouping. */
    static void serveGrouping(Graph graph, Message request, Link link) {
        Logs.TASK.set(request.number("task"));
        Context context = new Context(graph, graph.layout(request), request, new AtomicBoolean());
        Router router = new Router(graph, context, 0, request.text("stream"), Collections.singletonList(request.text("subscriber")));
        while (true) {
            link.next();
            link.send(Link.REPLY, router.choose(router.stream.unpack(link.in)));
        }
    }
}
