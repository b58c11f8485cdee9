package stormtui.host;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.tuple.Tuple;

/**
 * Shows an object as JSON could, for samples, traces and components that are not Java. A user's
 * class becomes a map of its fields: {@code new Order("a", 3)} is {@code {"id": "a", "amount": 3}}.
 */
final class View {
    /** The items of a view that only people read. */
    static final int BRIEF = 40;
    /** The items of a view that a component reads. */
    static final int WHOLE = 10_000_000;

    private static final int DEEPEST = 64;
    private static final String CUT = "...";

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            if (isPlatform(type)) {
                return fields;
            }
            fields.addAll(get(type.getSuperclass()));
            for (Field field : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0 && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
            return fields;
        }
    };

    /** The objects being shown, from the outermost in. */
    private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private final boolean whole;
    private int budget;

    private View(int budget) {
        this.budget = budget;
        whole = budget == WHOLE;
    }

    static Object of(Object value, int items) {
        return new View(items).show(value);
    }

    private static boolean isPlatform(Class<?> type) {
        return type.getClassLoader() != View.class.getClassLoader();
    }

    /** Keeps 0.1f as 0.1, where widening it would give 0.10000000149. */
    static double widen(float value) {
        double shortest = Double.parseDouble(Float.toString(value));
        return (float) shortest == value ? shortest : value;
    }

    private Object show(Object value) {
        budget--;
        if (value == null || value instanceof String || value instanceof Boolean
                || value instanceof Integer || value instanceof Long || value instanceof Double) {
            return value;
        } else if (value instanceof Float) {
            return widen((Float) value);
        } else if (value instanceof Short || value instanceof Byte) {
            return ((Number) value).intValue();
        } else if (value instanceof BigInteger) {
            return value;
        } else if (value instanceof BigDecimal || value instanceof Enum || value instanceof CharSequence) {
            return value.toString();
        } else if (value instanceof Date) {
            return new Date(((Date) value).getTime()).toInstant().toString();
        } else if (value instanceof byte[]) {
            byte[] bytes = (byte[]) value;
            return whole || bytes.length <= BRIEF ? Base64.getEncoder().encodeToString(bytes) : bytes.length + " bytes";
        } else if (open.size() >= DEEPEST || !open.add(value)) {
            return CUT;
        }
        Object view = showParts(value);
        open.remove(value);
        return view;
    }

    private Object showParts(Object value) {
        if (value instanceof Tuple) {
            return show(((Tuple) value).getValues());
        } else if (value instanceof Collection) {
            return showItems((Collection<?>) value);
        } else if (value instanceof Map) {
            return showEntries((Map<?, ?>) value);
        } else if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Math.min(Array.getLength(value), budget + 1); i++) {
                items.add(Array.get(value, i));
            }
            return showItems(items);
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Field field : FIELDS.get(value.getClass())) {
            try {
                fields.put(field.getName(), field.get(value));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }
        return fields.isEmpty() ? value.toString() : showEntries(fields);
    }

    private Object showItems(Collection<?> items) {
        List<Object> view = new ArrayList<>();
        for (Object item : items) {
            if (spent()) {
                view.add(CUT);
                break;
            }
            view.add(show(item));
        }
        return view;
    }

    private Object showEntries(Map<?, ?> entries) {
        Map<String, Object> view = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            if (spent()) {
                view.put(CUT, null);
                break;
            }
            view.put(String.valueOf(entry.getKey()), show(entry.getValue()));
        }
        return view;
    }

    private boolean spent() {
        if (budget <= 0 && whole) {
            throw new Failure("a value has more than " + WHOLE + " parts, the limit for one that leaves Java");
        }
        return budget <= 0;
    }
}
