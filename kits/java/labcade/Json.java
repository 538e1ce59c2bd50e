package labcade;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads and writes JSON, since Java's library cannot and the kit needs nothing else. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Message parse(String text) {
        try {
            return (Message) new Json(text).value();
        } catch (IndexOutOfBoundsException | NumberFormatException | ClassCastException error) {
            throw new Mistake("This is not a JSON object: " + Console.shorten(text, 80));
        }
    }

    /** Returns ASCII, so the length is the number of bytes. */
    static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    private static void write(Object value, StringBuilder out) {
        if (value instanceof Map) {
            String separator = "";
            out.append('{');
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                quote(String.valueOf(field.getKey()), out.append(separator));
                write(field.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof List) {
            String separator = "";
            out.append('[');
            for (Object item : (List<?>) value) {
                write(item, out.append(separator));
                separator = ",";
            }
            out.append(']');
        } else if (value instanceof String) {
            quote((String) value, out);
        } else if (value instanceof Double && (Double) value == ((Double) value).intValue()) {
            out.append(((Double) value).intValue());
        } else {
            out.append(value);
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        for (char character : text.toCharArray()) {
            if (character == '"' || character == '\\') {
                out.append('\\').append(character);
            } else if (character < ' ' || character > '~') {
                out.append("\\u").append(Integer.toHexString(0x10000 | character), 1, 5);
            } else {
                out.append(character);
            }
        }
        out.append('"');
    }

    private Object value() {
        if (take('{')) {
            Message object = new Message();
            while (!take('}')) {
                take(',');
                String name = (String) value();
                take(':');
                object.put(name, value());
            }
            return object;
        }
        if (take('[')) {
            List<Object> list = new ArrayList<>();
            while (!take(']')) {
                take(',');
                list.add(value());
            }
            return list;
        }
        return take('"') ? string() : literal();
    }

    private boolean take(char wanted) {
        while (text.charAt(at) <= ' ') {
            at++;
        }
        boolean isThere = text.charAt(at) == wanted;
        at += isThere ? 1 : 0;
        return isThere;
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next != '\\') {
                out.append(next);
            } else if (text.charAt(at) == 'u') {
                out.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
                at += 5;
            } else {
                out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
        }
        return out.toString();
    }

    private Object literal() {
        int start = at;
        while (",]} \t\r\n".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("null")) {
            return null;
        } else if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        } else if (word.contains(".") || word.contains("e") || word.contains("E")) {
            return Double.valueOf(word);
        } else if (word.length() < 10) {
            return Integer.valueOf(word);
        }
        // A seed may use all 64 bits.
        return new BigInteger(word).longValue();
    }
}
