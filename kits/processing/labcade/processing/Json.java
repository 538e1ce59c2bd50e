package labcade.processing;

/** Builds a JSON object or array on one line. Processing's own writer is too slow for frames. */
final class Json {
    private final StringBuilder text = new StringBuilder();
    private final char end;

    private Json(char start, char end) {
        text.append(start);
        this.end = end;
    }

    static Json object() {
        return new Json('{', '}');
    }

    static Json array() {
        return new Json('[', ']');
    }

    static Json message(String type) {
        return object().put("type", type);
    }

    /** Writes Processing's ARGB as CSS does. */
    static String colour(int argb) {
        String rgba = Long.toHexString(1L << 32 | Integer.rotateLeft(argb, 8) & 0xffffffffL);
        return "#" + rgba.substring(1, argb >>> 24 == 255 ? 7 : 9);
    }

    Json put(String name, String value) {
        return name(name).quote(value);
    }

    Json put(String name, float value) {
        return name(name).number(value);
    }

    Json put(String name, int value) {
        name(name).text.append(value);
        return this;
    }

    Json put(String name, boolean value) {
        name(name).text.append(value);
        return this;
    }

    Json put(String name, Json value) {
        name(name).text.append(value.text).append(value.end);
        return this;
    }

    Json add(String value) {
        return next().quote(value);
    }

    Json add(float value) {
        return next().number(value);
    }

    Json add(Json value) {
        next().text.append(value.text).append(value.end);
        return this;
    }

    /** Returns the length in bytes, which is that in characters as all of them are ASCII. */
    int bytes() {
        return text.length() + 1;
    }

    @Override
    public String toString() {
        return text.toString() + end;
    }

    private Json next() {
        if (text.length() > 1) {
            text.append(',');
        }
        return this;
    }

    private Json name(String name) {
        next().text.append('"').append(name).append("\":");
        return this;
    }

    private Json number(float value) {
        long hundredths = Math.round(value * 100.0);
        if (hundredths % 100 == 0) {
            text.append(hundredths / 100);
        } else {
            text.append(hundredths / 100.0);
        }
        return this;
    }

    private Json quote(String value) {
        text.append('"');
        for (int i = 0; i < value.length(); i++) {
            char letter = value.charAt(i);
            if (letter == '"' || letter == '\\') {
                text.append('\\').append(letter);
            } else if (letter < ' ' || letter > '~') {
                // Half of a surrogate pair is not text, and Labcade would refuse it.
                int point = value.codePointAt(i);
                boolean isHalf = point == letter && Character.isSurrogate(letter);
                for (char unit : Character.toChars(isHalf ? '?' : point)) {
                    text.append(String.format("\\u%04x", (int) unit));
                }
                i += Character.charCount(point) - 1;
            } else {
                text.append(letter);
            }
        }
        text.append('"');
        return this;
    }
}
