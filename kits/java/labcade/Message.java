package labcade;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A JSON object. A field that is missing or null reads as empty, or as the given default. */
final class Message extends LinkedHashMap<String, Object> {
    private static final long serialVersionUID = 1;

    static Message of(String type) {
        return new Message().with("type", type);
    }

    /** Sets a field, unless the value is null. */
    Message with(String name, Object value) {
        if (value != null) {
            put(name, value);
        }
        return this;
    }

    Message withAll(Map<String, ?> fields) {
        putAll(fields);
        return this;
    }

    boolean is(String type) {
        return type.equals(get("type"));
    }

    boolean flag(String name) {
        return Boolean.TRUE.equals(get(name));
    }

    String text(String name) {
        return get(name) == null ? "" : get(name).toString();
    }

    int integer(String name, int otherwise) {
        Object value = get(name);
        boolean isNumber = value instanceof Number;
        return isNumber ? (int) Math.rint(((Number) value).doubleValue()) : otherwise;
    }

    long whole(String name) {
        return get(name) instanceof Number ? ((Number) get(name)).longValue() : 0;
    }

    Message object(String name) {
        return get(name) instanceof Message ? (Message) get(name) : new Message();
    }

    /** Returns an object whose values are all text. */
    Map<String, String> texts(String name) {
        Map<String, String> texts = new LinkedHashMap<>();
        object(name).forEach((key, value) -> texts.put(key, String.valueOf(value)));
        return texts;
    }

    <T> List<T> list(String name, Class<T> type) {
        List<T> items = new ArrayList<>();
        if (get(name) instanceof List) {
            ((List<?>) get(name)).forEach(item -> items.add(type.cast(item)));
        }
        return items;
    }

    /** Returns one seat's object from a list that has one for each. */
    Message ofSeat(String name, int seat) {
        List<Message> all = list(name, Message.class);
        boolean isThere = seat >= 0 && seat < all.size() && all.get(seat) != null;
        return isThere ? all.get(seat) : new Message();
    }
}
