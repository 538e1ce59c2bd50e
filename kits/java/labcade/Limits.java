package labcade;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The limits of a frame. The kit checks them first, since only it knows the author's lines. */
final class Limits {
    static final int PIXELS = Integer.MAX_VALUE;
    static final int SOUNDS = 256;
    static final int LINE = 1000;
    static final int WORD = 128;
    static final int VALUE = 256;
    static final int VALUE_NAME = 64;
    /** The score and the winner take the other two places. */
    static final int VALUES = 30;

    private static final int SPRITES = 2000;
    private static final int FRAME_BYTES = 256 << 10;
    /** Measuring a frame takes time, and one with so few sprites is hardly ever too big. */
    private static final int FEW_SPRITES = 1000;

    private Limits() {}

    static String checkLength(String what, String text, int most, Place place) {
        int length = text == null ? 0 : text.codePointCount(0, text.length());
        if (length > most) {
            String message = "%s has %,d characters, and the most is %,d.";
            throw new Mistake(String.format(Locale.ROOT, message, what, length, most), place);
        }
        return text;
    }

    static void checkCrowd(Message frame, Collection<Sprite> sprites) {
        int count = frame.list("entities", Message.class).size();
        if (count > SPRITES || count > FEW_SPRITES && Json.write(frame).length() > FRAME_BYTES) {
            Map<String, List<Sprite>> kinds = new LinkedHashMap<>();
            for (Sprite sprite : sprites) {
                if (sprite.visible) {
                    kinds.computeIfAbsent(sprite.kind, kind -> new ArrayList<>()).add(sprite);
                }
            }
            List<Sprite> most = Collections.max(kinds.values(), Comparator.comparing(List::size));
            Sprite newest = most.get(most.size() - 1);
            String message =
                    "There are %,d sprites, and %,d of them are \"%s\". That is more than"
                            + " Labcade can show. Remove those that you no longer need.";
            throw new Mistake(
                    String.format(Locale.ROOT, message, count, most.size(), newest.kind),
                    newest.place);
        }
    }
}
