package stormtui.host;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.Config;
import org.apache.storm.hooks.ITaskHook;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.task.IErrorReporter;

/** What a spout's task and a bolt's have in common. Each has a thread and a link of its own. */
abstract class Task implements IErrorReporter {
    /** Output is sent at least this often while a task is busy. */
    static final long BATCH_NANOS = 1_000_000;
    static final long[] NO_IDS = {};

    final int id;
    /** Tells this life of the task from earlier ones. */
    final int serial;
    final Link link;
    final Graph graph;
    final Context context;
    final Map<String, Object> conf;
    final Thread thread = Thread.currentThread();
    volatile boolean stopping;

    private final AtomicBoolean prepared = new AtomicBoolean();
    private final List<Message> outputs;
    private volatile Map<String, Router> routers;

    Task(Graph graph, Message request, Link link) {
        this.graph = graph;
        this.link = link;
        id = request.number("task");
        serial = request.number("serial");
        conf = graph.conf(request.text("conf"));
        context = new Context(graph, graph.layout(request), request, prepared);
        outputs = request.maps("outputs");
        thread.setName(context.getThisComponentId() + "-" + id);
    }

    abstract void open(Object component);

    /** Works until it is stopped. */
    abstract void work();

    abstract void close();

    final void run() throws ReflectiveOperationException {
        link.send(Link.REPLY, null);
        route();
        for (String hook : new Message(conf).texts(Config.TOPOLOGY_AUTO_TASK_HOOKS)) {
            context.addTaskHook((ITaskHook) Class.forName(hook).getConstructor().newInstance());
        }
        open(graph.instantiate(context.getThisComponentId()));
        prepared.set(true);
        try {
            report(0, 0);
            work();
        } catch (Link.Closed e) {
            // stormtui has stopped it.
        } catch (Throwable e) {
            if (!stopping) {
                link.send(Link.FAILED, Failure.describe(e));
            }
        }
        synchronized (this) {
            stopping = true;
            Thread.interrupted();
        }
        context.getHooks().forEach(ITaskHook::cleanup);
        close();
    }

    /** Interrupts the user's code, as Storm does, but never its cleanup. */
    final synchronized void stop() {
        if (!stopping) {
            stopping = true;
            thread.interrupt();
            link.stopReading();
        }
    }

    private void route() {
        Map<String, Router> made = new HashMap<>();
        for (Message output : outputs) {
            made.put(output.text("id"), new Router(graph, context, made.size(), output.text("id"), output.texts("subscribers")));
        }
        routers = made;
    }

    /** Follows the frame that tells of a resize. */
    final void followLayout() {
        context.layout = graph.layout(new Message(Codec.read(link.in)));
        route();
        link.send(Link.LAYOUT, null);
    }

    /** Says that it has dealt with that many more tuples or switches, in that much time. */
    final void report(int count, long nanos) {
        synchronized (link) {
            link.begin(Link.DONE, 12).putInt(count).putLong(nanos);
            link.end();
            link.flush();
        }
    }

    /** Sends a tuple, to {@code direct} unless that is 0. The ids are a bolt's anchors, or a spout's message. */
    final List<Integer> send(String streamId, int direct, long[] ids, List<Object> values) {
        Router router = routers.get(streamId);
        if (router == null) {
            throw new IllegalArgumentException("emitted on stream \"" + streamId + "\", which declareOutputFields does not declare");
        }
        Object[] packed = router.stream.pack(values);
        List<Integer> targets = direct == 0 ? router.choose(values) : Collections.singletonList(direct);
        if (!context.getHooks().isEmpty()) {
            new EmitInfo(values, streamId, id, targets).applyOn(context);
        }
        synchronized (link) {
            ByteBuffer out = link.begin(Link.EMIT, 16 + 8 * ids.length + 4 * targets.size());
            out.putInt(router.index).putInt(direct).putInt(ids.length);
            for (long each : ids) {
                out.putLong(each);
            }
            out.putInt(targets.size());
            for (int i = 0; i < targets.size(); i++) {
                out.putInt(targets.get(i));
            }
            for (Object value : packed) {
                Codec.write(link, value);
            }
            link.end();
        }
        return targets;
    }

    @Override
    public final void reportError(Throwable error) {
        link.send(Link.ERROR, Failure.describe(error));
    }

    public final void flush() {
        link.flush();
    }
}
