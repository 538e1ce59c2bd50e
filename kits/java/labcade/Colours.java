package labcade;

import java.util.Set;
import java.util.regex.Pattern;

/** The ways to write a colour. */
final class Colours {
    private static final Pattern HEX = Pattern.compile("#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})");
    private static final Set<String> NAMES = Set.of(String.join(" ", BuiltIn.COLOURS).split(" "));

    private Colours() {}

    static boolean isColour(String text) {
        String plain = Spelling.lower(String.valueOf(text));
        return NAMES.contains(plain) || HEX.matcher(plain).matches();
    }

    /** Returns a colour as frames spell it. */
    static String check(String text, Place place) {
        if (!isColour(text)) {
            String hint = Spelling.didYouMean(String.valueOf(text), NAMES);
            hint = hint.isEmpty() ? " Write one as \"red\" or \"#ff8800\"." : hint;
            throw new Mistake("\"" + text + "\" is not a colour." + hint, place);
        }
        return Spelling.lower(text);
    }
}
