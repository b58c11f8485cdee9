package stormtui.host;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Fits YAML's values to Java's parameters as Flux does: any number to any other, text to an enum, a list to an array. */
final class Arguments {
    private static final int UNFIT = 1 << 16;
    private static final Map<Class<?>, Function<Number, Object>> NUMBERS = new HashMap<>();

    static {
        NUMBERS.put(Byte.class, Number::byteValue);
        NUMBERS.put(Short.class, Number::shortValue);
        NUMBERS.put(Integer.class, Number::intValue);
        NUMBERS.put(Long.class, Number::longValue);
        NUMBERS.put(Float.class, Number::floatValue);
        NUMBERS.put(Double.class, Number::doubleValue);
    }

    private Arguments() {
    }

    /** Returns the candidate that needs the fewest conversions, or null if none takes the arguments. */
    static Executable choose(List<? extends Executable> candidates, List<Object> args) {
        Executable best = null;
        int least = UNFIT - 1;
        for (Executable candidate : candidates) {
            int cost = candidate.getParameterCount() == args.size() ? 0 : UNFIT;
            for (int i = 0; i < args.size() && cost < UNFIT; i++) {
                cost += cost(boxed(candidate.getParameterTypes()[i]), args.get(i));
            }
            if (cost <= least) {
                best = candidate;
                least = cost;
            }
        }
        return best;
    }

    private static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    private static int cost(Class<?> type, Object arg) {
        if (arg != null && type == arg.getClass()) {
            return 0;
        }
        if (type.isInstance(arg)) {
            return 1;
        }
        boolean converts = arg instanceof Number && NUMBERS.containsKey(type)
            || arg instanceof String && type.isEnum()
            || arg instanceof List && type.isArray();
        return converts ? 2 : UNFIT;
    }

    static Object[] convert(Executable chosen, List<Object> args) {
        Object[] converted = new Object[args.size()];
        for (int i = 0; i < converted.length; i++) {
            converted[i] = convert(boxed(chosen.getParameterTypes()[i]), args.get(i));
        }
        return converted;
    }

    private static Object convert(Class<?> type, Object arg) {
        if (type.isInstance(arg)) {
            return arg;
        }
        if (type.isEnum()) {
            List<String> names = Arrays.stream(type.getEnumConstants()).map(each -> ((Enum<?>) each).name()).collect(Collectors.toList());
            if (!names.contains(arg)) {
                throw new IllegalArgumentException("a " + type.getSimpleName() + " is one of " + String.join(", ", names));
            }
            return type.getEnumConstants()[names.indexOf(arg)];
        }
        if (type.isArray()) {
            List<?> items = (List<?>) arg;
            Object array = Array.newInstance(type.getComponentType(), items.size());
            for (int i = 0; i < items.size(); i++) {
                Array.set(array, i, items.get(i));
            }
            return array;
        }
        return NUMBERS.get(type).apply((Number) arg);
    }

    static String describe(Executable executable) {
        return Arrays.stream(executable.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(", ", "(", ")"));
    }

    static String describe(List<Object> args) {
        return args.stream().map(Arguments::typeName).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String typeName(Object arg) {
        if (arg instanceof List) {
            return "List";
        }
        if (arg instanceof Map) {
            return "Map";
        }
        return arg == null ? "null" : arg.getClass().getSimpleName();
    }
}
