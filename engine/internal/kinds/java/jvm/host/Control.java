package stormtui.host;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Serves what concerns the whole JVM: heartbeats, logs, releases, and stopping tasks. */
final class Control {
    /** What a task emits and then keeps waiting, as by a sleep, is sent after this long. */
    private static final long FLUSH_MILLIS = 10;
    private static final long BEAT_MILLIS = 100;

    final Handles handles = new Handles();
    final Logs logs = new Logs();

    private final Map<Integer, Task> running = new ConcurrentHashMap<>();

    void serve(Link link) {
        logs.sendTo(link);
        Host.spawn("stormtui-flush", () -> every(FLUSH_MILLIS, () -> running.values().forEach(task -> task.link.flush())));
        Host.spawn("stormtui-logs", () -> every(FLUSH_MILLIS, logs::flush));
        Host.spawn("stormtui-beat", () -> every(BEAT_MILLIS, () -> link.send(Link.BEAT, handles.pressing())));
        while (true) {
            if (link.next() == Link.RELEASE) {
                for (int n = link.in.getInt(); n > 0; n--) {
                    handles.release(link.in.getLong());
                }
                continue;
            }
            Task task = running.get(link.in.getInt());
            if (task != null) {
                task.stop();
            }
        }
    }

    private static void every(long millis, Runnable action) {
        while (true) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
            action.run();
        }
    }

    /** Runs a task on this thread, to its end. */
    void run(Task task) throws ReflectiveOperationException {
        running.put(task.serial, task);
        Logs.TASK.set(task.id);
        try {
            task.run();
        } finally {
            running.remove(task.serial);
            logs.flush();
        }
    }
}
