package labcade;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds one match's sprites by their kind, or by the name of their picture. */
final class Kinds {
    private static final Pattern ENDING = Pattern.compile("(?i)\\.(png|jpe?g|sprite)$");

    private final Set<String> everFound = new HashSet<>();
    private final Set<List<String>> compared = new HashSet<>();

    /** Returns the kind that a picture's sprites start with. */
    static String of(String picture) {
        return withoutFolder(picture).split("\\.", 2)[0];
    }

    /** Returns a name without any folder or picture's ending. */
    static String bare(String picture) {
        return withoutEnding(withoutFolder(picture));
    }

    List<Sprite> find(String kind, Collection<Sprite> sprites) {
        boolean isPicture = !kind.equals(of(kind));
        List<Sprite> found = new ArrayList<>(sprites);
        found.removeIf(it -> !kind.equals(it.kind) && !(isPicture && isSame(it.picture, kind)));
        if (!found.isEmpty()) {
            everFound.add(kind);
        } else if (!everFound.contains(kind)) {
            sprites.stream()
                    .map(it -> String.valueOf(it.kind))
                    .distinct()
                    .sorted()
                    .forEach(other -> compare(kind, other));
        }
        return found;
    }

    private void compare(String kind, String other) {
        boolean isNew = compared.add(List.of(kind, other));
        if (isNew && isSlip(Spelling.lower(bare(kind)), Spelling.lower(other))) {
            String hint = " Did you mean \"" + other + "\"?";
            Reports.warn("No sprite has the kind \"" + kind + "\"." + hint, null);
        }
    }

    private static String withoutFolder(String picture) {
        return picture.substring(picture.replace('\\', '/').lastIndexOf('/') + 1);
    }

    private static String withoutEnding(String picture) {
        return ENDING.matcher(picture).replaceFirst("");
    }

    private static boolean isSame(String picture, String other) {
        return picture != null && withoutEnding(picture).equalsIgnoreCase(withoutEnding(other));
    }

    /** A changed letter is no slip, since a game may well have a "wall" and no "ball" yet. */
    private static boolean isSlip(String word, String other) {
        boolean isChanged =
                word.length() == other.length() && !Arrays.equals(letters(word), letters(other));
        return !isChanged && Spelling.closest(word, List.of(other)) != null;
    }

    private static int[] letters(String word) {
        return word.chars().sorted().toArray();
    }
}
