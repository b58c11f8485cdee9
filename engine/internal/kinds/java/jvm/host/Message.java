package stormtui.host;

import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A map of a request, read by type. A missing list is empty. */
final class Message {
    private final Map<?, ?> map;

    Message(Object map) {
        this.map = map instanceof Map ? (Map<?, ?>) map : Collections.emptyMap();
    }

    /** Returns a map for a reply, from keys and values in turn. */
    static Map<String, Object> of(Object... pairs) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            map.put((String) pairs[i], pairs[i + 1]);
        }
        return map;
    }

    Object get(String key) {
        return map.get(key);
    }

    String text(String key) {
        return get(key) == null ? "" : get(key).toString();
    }

    int number(String key) {
        return ((Number) get(key)).intValue();
    }

    boolean flag(String key) {
        return Boolean.TRUE.equals(get(key));
    }

    byte[] bytes(String key) {
        return Base64.getDecoder().decode(text(key));
    }

    List<?> list(String key) {
        Object value = get(key);
        if (value == null) {
            return Collections.emptyList();
        }
        return value instanceof List ? (List<?>) value : Collections.singletonList(value);
    }

    List<String> texts(String key) {
        List<String> texts = new ArrayList<>();
        list(key).forEach(item -> texts.add(item.toString()));
        return texts;
    }

    List<Integer> numbers(String key) {
        List<Integer> numbers = new ArrayList<>();
        list(key).forEach(item -> numbers.add((Integer) item));
        return numbers;
    }

    List<Message> maps(String key) {
        List<Message> maps = new ArrayList<>();
        list(key).forEach(item -> maps.add(new Message(item)));
        return maps;
    }
}
