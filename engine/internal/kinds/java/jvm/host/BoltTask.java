package stormtui.host;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.hooks.info.BoltAckInfo;
import org.apache.storm.hooks.info.BoltExecuteInfo;
import org.apache.storm.hooks.info.BoltFailInfo;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.tuple.MessageId;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;

/** Runs a bolt on the tuples that stormtui sends, which both sides number from 1. */
final class BoltTask extends Task implements IOutputCollector {
    /** Holds a tuple's number where a copy of the tuple keeps it too. */
    private static final class Receipt extends MessageId {
        final BoltTask task;
        final long value;
        final long takenAt;

        Receipt(BoltTask task, long value, long root, long takenAt) {
            super(root == 0 ? Collections.emptyMap() : Collections.singletonMap(root, value));
            this.task = task;
            this.value = value;
            this.takenAt = takenAt;
        }
    }

    private final List<Stream> inputs = new ArrayList<>();
    private final AtomicBoolean warned = new AtomicBoolean();
    private IBolt bolt;
    private long taken;

    BoltTask(Graph graph, Message request, Link link) {
        super(graph, request, link);
        request.maps("inputs").forEach(input -> inputs.add(graph.stream(input.text("from"), input.text("stream"))));
    }

    @Override
    void open(Object component) {
        bolt = (IBolt) component;
        bolt.prepare(conf, context, new OutputCollector(this));
    }

    @Override
    void work() {
        while (!stopping) {
            byte type = link.next();
            long began = System.nanoTime();
            long now = began;
            int count = 0;
            while (type == Link.TUPLE) {
                execute(now);
                count++;
                now = System.nanoTime();
                if (stopping || !link.buffered() || now - began >= BATCH_NANOS) {
                    break;
                }
                type = link.next();
            }
            if (type == Link.LAYOUT) {
                followLayout();
            }
            report(count, now - began);
        }
    }

    private void execute(long now) {
        Stream stream = inputs.get(link.in.getInt());
        int sender = link.in.getInt();
        Receipt receipt = new Receipt(this, ++taken, link.in.getLong(), now);
        Tuple tuple = new TupleImpl(context, stream.unpack(link.in), stream.component, sender, stream.id, receipt);
        bolt.execute(tuple);
        if (!context.getHooks().isEmpty()) {
            new BoltExecuteInfo(tuple, id, millisSince(receipt)).applyOn(context);
        }
    }

    private static long millisSince(Receipt receipt) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - receipt.takenAt);
    }

    @Override
    void close() {
        bolt.cleanup();
    }

    /** Returns null for a tuple that this life of the task was not sent, such as one read back from state. */
    private Receipt receiptOf(Tuple tuple) {
        MessageId messageId = tuple.getMessageId();
        return messageId instanceof Receipt && ((Receipt) messageId).task == this ? (Receipt) messageId : null;
    }

    private long[] numbersOf(Collection<Tuple> anchors) {
        if (anchors == null) {
            return NO_IDS;
        }
        long[] numbers = new long[anchors.size()];
        int count = 0;
        for (Tuple anchor : anchors) {
            Receipt receipt = receiptOf(anchor);
            if (receipt != null) {
                numbers[count++] = receipt.value;
            }
        }
        return count == numbers.length ? numbers : Arrays.copyOf(numbers, count);
    }

    @Override
    public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
        return send(stream, 0, numbersOf(anchors), values);
    }

    @Override
    public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
        send(stream, task, numbersOf(anchors), values);
    }

    @Override
    public void ack(Tuple input) {
        Receipt receipt = settle(Link.ACK, input);
        if (receipt != null && !context.getHooks().isEmpty()) {
            new BoltAckInfo(input, id, millisSince(receipt)).applyOn(context);
        }
    }

    @Override
    public void fail(Tuple input) {
        Receipt receipt = settle(Link.FAIL, input);
        if (receipt != null) {
            new BoltFailInfo(input, id, millisSince(receipt)).applyOn(context);
        }
    }

    private Receipt settle(byte how, Tuple input) {
        Receipt receipt = receiptOf(input);
        if (receipt != null) {
            synchronized (link) {
                link.begin(how, 8).putLong(receipt.value);
                link.end();
            }
        }
        return receipt;
    }

    @Override
    public void resetTimeout(Tuple input) {
        if (!warned.getAndSet(true)) {
            System.err.println("resetTimeout has no effect here; raise topology.message.timeout.secs");
        }
    }
}
