package stormtui.host;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Takes the values of one stream to stormtui and back, so that a Java bolt gets what was emitted.
 *
 * <p>Strings, booleans and numbers travel as they are. stormtui has no Float, Short or Byte, so a
 * field remembers the class of its first number: once it has held a Float, 1.5 comes back as one.
 * A Double in that field, like any other object, stays here behind a handle.
 */
final class Stream {
    /** After its first tuples, one in this many is tried on Kryo. */
    private static final int KRYO_EVERY = 256;
    private static final int KRYO_FIRST = 16;

    final String component;
    final String id;
    final List<String> fields;
    /** Set when a component that is not Java reads it. */
    boolean leavesJava;
    /** Set when a Java bolt reads it. */
    boolean staysInJava;

    private final Graph graph;
    private final AtomicReferenceArray<Class<?>> wholeClass;
    private final AtomicReferenceArray<Class<?>> realClass;
    private final AtomicLong objects = new AtomicLong();
    private final Set<Class<?>> tried = ConcurrentHashMap.newKeySet();

    Stream(Graph graph, String component, String id, List<String> fields) {
        this.graph = graph;
        this.component = component;
        this.id = id;
        this.fields = fields;
        wholeClass = new AtomicReferenceArray<>(fields.size());
        realClass = new AtomicReferenceArray<>(fields.size());
    }

    /** Returns the values in the form that {@link Codec} writes. */
    Object[] pack(List<Object> values) {
        if (values.size() != fields.size()) {
            throw new IllegalArgumentException("emitted " + values.size() + " values on stream \"" + id + "\", which declares " + fields);
        }
        Object[] packed = values.toArray(new Object[values.size()]);
        for (int i = 0; i < packed.length; i++) {
            packed[i] = pack(i, packed[i]);
        }
        return packed;
    }

    private Object pack(int field, Object value) {
        if (value instanceof String ? isUnicode((String) value) : value == null || value instanceof Long || value instanceof Boolean) {
            return value;
        }
        if ((value instanceof Integer || value instanceof Short || value instanceof Byte) && claims(wholeClass, field, value)) {
            return value instanceof Integer ? value : (Object) ((Number) value).intValue();
        }
        if ((value instanceof Double || value instanceof Float) && claims(realClass, field, value)) {
            return value instanceof Double ? value : (Object) View.widen((Float) value);
        }
        if (value instanceof BigInteger && (!staysInJava || ((BigInteger) value).bitLength() >= Long.SIZE)) {
            return value; // a smaller one would come back as an Integer or a Long
        }
        tryKryo(field, value);
        Object view = View.of(value, leavesJava ? View.WHOLE : View.BRIEF);
        // stormtui shows the handle of an empty list or map as text, which would mislead a component.
        boolean empty = view.equals(Collections.emptyList()) || view.equals(Collections.emptyMap());
        boolean comesBack = value instanceof List || value instanceof Map;
        return empty && leavesJava && (comesBack || !staysInJava) ? view : graph.handles.add(value, view);
    }

    private static boolean claims(AtomicReferenceArray<Class<?>> classes, int field, Object value) {
        if (classes.get(field) == null) {
            classes.compareAndSet(field, null, value.getClass());
        }
        return classes.get(field) == value.getClass();
    }

    /** Reports whether UTF-8 can hold the text, which it cannot if a surrogate pair was cut. */
    private static boolean isUnicode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return false;
            }
        }
        return true;
    }

    private void tryKryo(int field, Object value) {
        long count = objects.incrementAndGet();
        if (!tried.add(value.getClass()) && count > KRYO_FIRST && count % KRYO_EVERY != 0) {
            return;
        }
        String refusal = graph.kryoRefusal(value);
        if (refusal != null && graph.refusals.add(refusal)) {
            System.err.println("WARN - Kryo would refuse field \"" + fields.get(field) + "\" of stream \"" + id
                + "\" between two of Storm's workers: " + refusal + "; register the class in topology.kryo.register");
        }
    }

    List<Object> unpack(ByteBuffer in) {
        List<Object> values = new ArrayList<>(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            byte tag = in.get(in.position());
            Object value = Codec.read(in, graph.handles);
            if (tag == Codec.DOUBLE && realClass.get(i) == Float.class) {
                value = ((Number) value).floatValue();
            } else if (tag == Codec.INT && wholeClass.get(i) == Short.class) {
                value = ((Number) value).shortValue();
            } else if (tag == Codec.INT && wholeClass.get(i) == Byte.class) {
                value = ((Number) value).byteValue();
            }
            values.add(value);
        }
        return values;
    }
}
