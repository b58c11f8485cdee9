package stormtui.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes an object as Flux does: a constructor or a factory, then its properties, then its config methods. */
final class Maker {
    static final String UNFIT = "class-unfit";
    private static final String NO_CLASS = "class-missing";
    private static final String NO_MEMBER = "member-missing";
    private static final String ARGUMENTS = "arguments-unfit";
    private static final String THROWN = "class-threw";

    /** What is wrong at some keys of an object's settings. It has no message if it only follows from another. */
    static final class Mistake extends Exception {
        private static final long serialVersionUID = 1;

        private final String code;
        private final String[] keys;
        /** The names that a misspelt one may have meant. */
        private String[] choices = {};

        Mistake(String code, String message, String... keys) {
            super(message);
            this.code = code;
            this.keys = keys;
        }

        Mistake among(List<String> names) {
            choices = names.toArray(choices);
            return this;
        }

        Map<String, Object> describe(int object) {
            return Message.of("object", object, "code", code, "message", getMessage(), "keys", Arrays.asList(keys), "choices", Arrays.asList(choices));
        }
    }

    private final Map<String, Object> helpers = new HashMap<>();

    void define(String id, Object helper) {
        helpers.put(id, helper);
    }

    Object make(Message settings) throws Mistake {
        String name = settings.text("class");
        try {
            Object object = construct(Class.forName(name), settings);
            List<Message> properties = settings.maps("properties");
            for (int i = 0; i < properties.size(); i++) {
                set(object, properties.get(i), "properties", Integer.toString(i));
            }
            List<Message> methods = settings.maps("config_methods");
            for (int i = 0; i < methods.size(); i++) {
                String[] at = {"config_methods", Integer.toString(i)};
                List<Method> named = methods(object.getClass(), methods.get(i).text("name"), false, under(at, "name"));
                call(named, object, resolve(methods.get(i).list("args")), under(at, "args"));
            }
            return object;
        } catch (ClassNotFoundException e) {
            throw new Mistake(NO_CLASS, "is a " + name + ", which is in no jar", "class");
        } catch (NoClassDefFoundError e) {
            throw new Mistake(NO_CLASS, "needs " + String.valueOf(e.getMessage()).replace('/', '.') + ", which is in no jar", "class");
        } catch (LinkageError e) {
            throw thrown(name, e, "class");
        }
    }

    private static String[] under(String[] keys, String key) {
        String[] longer = Arrays.copyOf(keys, keys.length + 1);
        longer[keys.length] = key;
        return longer;
    }

    static Mistake thrown(String who, Throwable e, String... keys) {
        return new Mistake(THROWN, "cannot be built: " + who + " threw " + Failure.cause(e), keys);
    }

    private Object construct(Class<?> type, Message settings) throws Mistake {
        String factory = settings.text("factory");
        if (settings.list("args").isEmpty() && !factory.isEmpty()) {
            Object made = call(methods(type, factory, true, "factory"), null, resolve(settings.list("factory_args")), "factory_args");
            if (made == null) {
                throw new Mistake(UNFIT, "is null, as " + factory + " returns nothing", "factory");
            }
            return made;
        }
        if (Modifier.isAbstract(type.getModifiers()) || !Modifier.isPublic(type.getModifiers()) || type.getConstructors().length == 0) {
            throw new Mistake(UNFIT, "is a " + type.getName() + ", which is abstract, or not public, or has no public constructor", "class");
        }
        return call(Arrays.asList(type.getConstructors()), null, resolve(settings.list("args")), "args");
    }

    private static List<Method> methods(Class<?> type, String name, boolean isStatic, String... at) throws Mistake {
        List<Method> named = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (Method method : type.getMethods()) {
            if (!isStatic || Modifier.isStatic(method.getModifiers())) {
                names.add(method.getName());
                if (method.getName().equals(name)) {
                    named.add(method);
                }
            }
        }
        if (named.isEmpty()) {
            throw new Mistake(NO_MEMBER, "calls " + name + ", but " + type.getName() + " has no public "
                + (isStatic ? "static " : "") + "method of that name", at).among(names);
        }
        return named;
    }

    private void set(Object object, Message property, String... at) throws Mistake {
        String name = property.text("name");
        Object value = property.get("ref") == null ? property.get("value") : helper(property.text("ref"));
        List<Method> setters = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (Method method : object.getClass().getMethods()) {
            if (method.getName().matches("set.+") && method.getParameterCount() == 1) {
                String sets = method.getName().substring(3);
                names.add(Character.toLowerCase(sets.charAt(0)) + sets.substring(1));
                if (sets.equals(name) || names.get(names.size() - 1).equals(name)) {
                    setters.add(method);
                }
            }
        }
        if (Arguments.choose(setters, Collections.singletonList(value)) == null) {
            for (Field field : object.getClass().getFields()) {
                names.add(field.getName());
                if (field.getName().equals(name)) {
                    assign(object, field, value, at);
                    return;
                }
            }
        }
        if (setters.isEmpty()) {
            throw new Mistake(NO_MEMBER, "sets " + name + ", but " + object.getClass().getName()
                + " has no setter or public field of that name", under(at, "name")).among(names);
        }
        call(setters, object, Collections.singletonList(value), at);
    }

    private static void assign(Object object, Field field, Object value, String... at) throws Mistake {
        try {
            field.set(object, value);
        } catch (IllegalAccessException | IllegalArgumentException e) {
            throw new Mistake(ARGUMENTS, "cannot set the " + field.getType().getSimpleName() + " " + field.getName()
                + " to " + Arguments.describe(Collections.singletonList(value)), at);
        }
    }

    /** Messages give the types of arguments and never their values, which may be secrets. */
    private static Object call(List<? extends Executable> candidates, Object target, List<Object> args, String... at) throws Mistake {
        Executable chosen = Arguments.choose(candidates, args);
        String name = candidates.get(0).getName();
        if (chosen == null) {
            String offered = candidates.stream().map(Arguments::describe).distinct().sorted().collect(Collectors.joining(" or "));
            throw new Mistake(ARGUMENTS, "passes " + Arguments.describe(args) + " to " + name + ", which takes " + offered, at);
        }
        try {
            Object[] converted = Arguments.convert(chosen, args);
            return chosen instanceof Method ? ((Method) chosen).invoke(target, converted) : ((Constructor<?>) chosen).newInstance(converted);
        } catch (IllegalArgumentException e) {
            throw new Mistake(ARGUMENTS, "passes a wrong argument to " + name + Arguments.describe(chosen) + ": " + e.getMessage(), at);
        } catch (ReflectiveOperationException e) {
            throw thrown(name, e, at);
        }
    }

    private List<Object> resolve(List<?> args) throws Mistake {
        List<Object> resolved = new ArrayList<>();
        for (Object arg : args) {
            Message sole = new Message(arg instanceof Map && ((Map<?, ?>) arg).size() == 1 ? arg : null);
            if (sole.get("ref") != null) {
                resolved.add(helper(sole.text("ref")));
            } else if (sole.get("reflist") != null) {
                resolved.add(sole.texts("reflist").stream().map(helpers::get).collect(Collectors.toList()));
            } else {
                resolved.add(arg);
            }
        }
        return resolved;
    }

    /** A helper is missing if it has a mistake of its own, or the reference has one, which stormtui finds. */
    private Object helper(String id) throws Mistake {
        if (!helpers.containsKey(id)) {
            throw new Mistake(null, null);
        }
        return helpers.get(id);
    }
}
