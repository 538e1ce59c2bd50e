package labcade;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;

/** Finds what a misspelt name was meant to be. */
final class Spelling {
    private static final List<String> NAMED_KEYS =
            List.of("up down left right space enter shift tab backspace".split(" "));

    private Spelling() {}

    /** Returns the choice that a word is most likely a misspelling of, or null. */
    static String closest(String word, Collection<String> choices) {
        String plain = plain(word);
        int least = Math.max(1, Math.min(3, plain.length() / 3)) + 1;
        String best = null;
        for (String choice : new TreeSet<>(choices)) {
            int distance = distance(plain, plain(choice));
            if (distance < least) {
                least = distance;
                best = choice;
            }
        }
        return best;
    }

    /** Returns a sentence to add to a message, or nothing. */
    static String didYouMean(String word, Collection<String> choices) {
        String choice = closest(word, choices);
        return choice == null ? "" : " Did you mean \"" + choice + "\"?";
    }

    static void checkKey(String key, List<String> keys) {
        checkKey(key, keys, true);
    }

    static void checkKey(String key, List<String> keys, boolean isOwnGame) {
        if (key != null && keys.contains(key)) {
            return;
        }
        String word = lower(String.valueOf(key));
        boolean isReal = NAMED_KEYS.contains(word) || word.length() == 1;
        // A key of the keyboard is no misspelling of another, however near their names are.
        List<String> choices = new ArrayList<>(keys);
        choices.removeIf(it -> isReal && !it.equalsIgnoreCase(word));
        String hint = didYouMean(word, choices);
        String all = keys.isEmpty() ? "none" : String.join(", ", keys);
        if (hint.isEmpty() && isOwnGame) {
            String advice = "Add it to \"keys\", which has " + all + ".";
            throw new Mistake("This game has no key \"" + key + "\". " + advice);
        }
        throw new Mistake("There is no key \"" + key + "\"." + hint + " The keys are " + all + ".");
    }

    static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    private static String plain(String word) {
        return lower(word).replace("_", "");
    }

    /** Returns the edit distance, in which swapping two neighbours is one edit. */
    private static int distance(String first, String second) {
        int[][] costs = new int[first.length() + 1][second.length() + 1];
        for (int i = 0; i <= first.length(); i++) {
            for (int j = 0; j <= second.length(); j++) {
                if (i == 0 || j == 0) {
                    costs[i][j] = i + j;
                    continue;
                }
                char letter = first.charAt(i - 1);
                char other = second.charAt(j - 1);
                int cost = Math.min(costs[i - 1][j], costs[i][j - 1]) + 1;
                cost = Math.min(cost, costs[i - 1][j - 1] + (letter == other ? 0 : 1));
                boolean isSwap = i > 1 && j > 1 && letter == second.charAt(j - 2);
                if (isSwap && first.charAt(i - 2) == other) {
                    cost = Math.min(cost, costs[i - 2][j - 2] + 1);
                }
                costs[i][j] = cost;
            }
        }
        return costs[first.length()][second.length()];
    }
}
