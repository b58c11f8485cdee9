package stormtui.host;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes the values that JSON could hold: a tag, then the content, as wire.go does. */
final class Codec {
    static final byte NULL = 0;
    static final byte FALSE = 1;
    static final byte TRUE = 2;
    static final byte INT = 3;
    static final byte LONG = 4;
    static final byte DOUBLE = 5;
    static final byte STRING = 6;
    static final byte LIST = 7;
    static final byte MAP = 8;
    static final byte HANDLE = 9;
    static final byte BIG_INTEGER = 10;

    private Codec() {
    }

    /** Reads a part of a request, whose maps keep their order. */
    static Object read(ByteBuffer in) {
        return read(in, null);
    }

    /** With handles it reads a tuple's value, whose maps are of the class that Storm's Kryo knows. */
    static Object read(ByteBuffer in, Handles handles) {
        switch (in.get()) {
            case FALSE:
                return false;
            case TRUE:
                return true;
            case INT:
                return in.getInt();
            case LONG:
                return in.getLong();
            case DOUBLE:
                return in.getDouble();
            case STRING:
                return readString(in);
            case BIG_INTEGER:
                return new BigInteger(readString(in));
            case LIST:
                List<Object> list = new ArrayList<>();
                for (int n = in.getInt(); n > 0; n--) {
                    list.add(read(in, handles));
                }
                return list;
            case MAP:
                Map<String, Object> map = handles == null ? new LinkedHashMap<>() : new HashMap<>();
                for (int n = in.getInt(); n > 0; n--) {
                    map.put(readString(in), read(in, handles));
                }
                return map;
            case HANDLE:
                return handles.get(in.getLong());
            default:
                return null;
        }
    }

    private static String readString(ByteBuffer in) {
        int length = in.getInt();
        String text = new String(in.array(), in.position(), length, StandardCharsets.UTF_8);
        in.position(in.position() + length);
        return text;
    }

    /** Adds a value to the frame being written. It calls none of the user's code. */
    static void write(Link link, Object value) {
        ByteBuffer out = link.room(9);
        if (value instanceof String) {
            out.put(STRING);
            writeString(link, (String) value);
        } else if (value instanceof Integer) {
            out.put(INT).putInt((Integer) value);
        } else if (value instanceof Long) {
            out.put(LONG).putLong((Long) value);
        } else if (value instanceof Double) {
            out.put(DOUBLE).putDouble((Double) value);
        } else if (value instanceof Boolean) {
            out.put((Boolean) value ? TRUE : FALSE);
        } else if (value instanceof BigInteger) {
            out.put(BIG_INTEGER);
            writeString(link, value.toString());
        } else if (value instanceof Handles.Handle) {
            out.put(HANDLE).putLong(((Handles.Handle) value).id);
            write(link, ((Handles.Handle) value).view);
        } else if (value instanceof List) {
            out.put(LIST).putInt(((List<?>) value).size());
            ((List<?>) value).forEach(item -> write(link, item));
        } else if (value instanceof Map) {
            out.put(MAP).putInt(((Map<?, ?>) value).size());
            ((Map<?, ?>) value).forEach((key, item) -> {
                writeString(link, (String) key);
                write(link, item);
            });
        } else {
            out.put(NULL);
        }
    }

    private static void writeString(Link link, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        link.room(4 + bytes.length).putInt(bytes.length).put(bytes);
    }
}
