package stormtui.host;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.hooks.info.SpoutFailInfo;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;

/** Runs a spout. It is asked for tuples while it has credit from stormtui and is under its pending limit. */
final class SpoutTask extends Task implements ISpoutOutputCollector {
    private static final int LONGEST_REST_MILLIS = 10;
    /** Bounds what is remembered for a spout that never replays. */
    private static final int MOST_FAILED = 1 << 17;

    /** A tuple that waits for its ack. */
    private static final class Pending {
        final Object messageId;
        final long emittedAt = System.nanoTime();

        Pending(Object messageId) {
            this.messageId = messageId;
        }
    }

    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    /** The numbers of failed tuples by their ids. A replay keeps its number, so that built-in bolts apply it once. */
    private final Map<Object, Long> failed = new ConcurrentHashMap<>();
    private final AtomicLong emitted = new AtomicLong();
    private final int maxPending;
    /** It may be asked until it has emitted this many. */
    private long credit;
    private boolean active;
    private ISpout spout;

    SpoutTask(Graph graph, Message request, Link link) {
        super(graph, request, link);
        maxPending = request.number("pending");
    }

    @Override
    void open(Object component) {
        spout = (ISpout) component;
        spout.open(conf, context, new SpoutOutputCollector(this));
    }

    @Override
    void work() {
        long lastSent = 0;
        int rest = 0;
        while (!stopping) {
            if (link.buffered()) {
                obey(link.next());
                continue;
            }
            long before = emitted.get();
            if (!active || before >= credit || maxPending > 0 && pending.size() >= maxPending) {
                link.flush();
                obey(link.next());
                continue;
            }
            spout.nextTuple();
            rest = emitted.get() == before ? Math.min(rest + 1, LONGEST_REST_MILLIS) : 0;
            long now = System.nanoTime();
            if (rest > 0 || now - lastSent >= BATCH_NANOS) {
                lastSent = now;
                link.flush();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(rest));
                link.poll();
            }
        }
    }

    private void obey(byte type) {
        switch (type) {
            case Link.CREDIT:
                credit += link.in.getInt();
                break;
            case Link.ACTIVE:
                active = link.in.getInt() == 1;
                if (active) {
                    spout.activate();
                } else {
                    spout.deactivate();
                }
                report(1, 0);
                break;
            case Link.LAYOUT:
                followLayout();
                break;
            default:
                conclude(type == Link.ACK, link.in.getLong());
        }
    }

    private void conclude(boolean acked, long number) {
        Pending tuple = pending.remove(number);
        if (tuple == null) {
            return;
        }
        if (acked) {
            spout.ack(tuple.messageId);
        } else {
            if (failed.size() >= MOST_FAILED) {
                failed.clear();
            }
            failed.put(tuple.messageId, number);
            spout.fail(tuple.messageId);
        }
        if (context.getHooks().isEmpty()) {
            return;
        }
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - tuple.emittedAt);
        if (acked) {
            new SpoutAckInfo(tuple.messageId, id, millis).applyOn(context);
        } else {
            new SpoutFailInfo(tuple.messageId, id, millis).applyOn(context);
        }
    }

    @Override
    void close() {
        spout.close();
    }

    private long[] track(Object messageId) {
        long count = emitted.incrementAndGet();
        if (messageId == null) {
            return NO_IDS;
        }
        Long replayed = failed.isEmpty() ? null : failed.remove(messageId);
        long number = replayed == null ? count : replayed;
        pending.put(number, new Pending(messageId));
        return new long[] {number};
    }

    @Override
    public List<Integer> emit(String stream, List<Object> values, Object messageId) {
        return send(stream, 0, track(messageId), values);
    }

    @Override
    public void emitDirect(int task, String stream, List<Object> values, Object messageId) {
        send(stream, task, track(messageId), values);
    }

    @Override
    public long getPendingCount() {
        return pending.size();
    }
}
