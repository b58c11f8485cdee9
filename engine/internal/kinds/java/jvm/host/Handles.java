package stormtui.host;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps the objects in tuples that only Java can hold, until stormtui releases them. */
final class Handles {
    /** Stands for an object on the wire, with the view of it that other code gets. */
    static final class Handle {
        final long id;
        final Object view;

        private Handle(long id, Object view) {
            this.id = id;
            this.view = view;
        }
    }

    private final Map<Long, Object> objects = new ConcurrentHashMap<>();
    private final AtomicLong last = new AtomicLong();

    Handle add(Object object, Object view) {
        long id = last.incrementAndGet();
        objects.put(id, object);
        return new Handle(id, view);
    }

    Object get(long id) {
        return objects.get(id);
    }

    void release(long id) {
        objects.remove(id);
    }

    /** Reports whether memory is short while objects wait for release. */
    boolean pressing() {
        Runtime runtime = Runtime.getRuntime();
        return !objects.isEmpty() && runtime.totalMemory() - runtime.freeMemory() > Math.min(runtime.maxMemory() / 4, 256L << 20);
    }
}
