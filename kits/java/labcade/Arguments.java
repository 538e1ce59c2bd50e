package labcade;

import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The command line of a game or a bot. */
final class Arguments {
    final Map<String, String> flags = new HashMap<>();
    final Map<String, String> options = new HashMap<>();
    String link = System.getenv("LABCADE_LINK");

    Arguments(String[] arguments, List<String> known) {
        String usage = "Give a link, and any of --" + String.join(", --", known) + ".";
        Deque<String> rest = new ArrayDeque<>(List.of(arguments));
        while (!rest.isEmpty()) {
            String word = rest.remove();
            String[] parts = word.replaceFirst("^--?", "").split("=", 2);
            String name = parts[0];
            if (!word.startsWith("-")) {
                link = word;
            } else if (name.equals("help") || name.equals("h")) {
                Console.tell(usage);
                System.exit(0);
            } else if (!known.contains(name)) {
                String hint = Spelling.didYouMean(name, known);
                throw new Mistake("There is no flag --" + name + "." + hint + " " + usage);
            } else if (name.equals("lockstep")) {
                flags.put(name, "");
            } else if (parts.length == 1 && rest.isEmpty()) {
                throw new Mistake("--" + name + " needs a value after it.");
            } else {
                set(name, parts.length == 2 ? parts[1] : rest.remove());
            }
        }
    }

    /** Returns a flag's number, or null if it was not given. */
    BigInteger number(String name) {
        return flags.containsKey(name) ? new BigInteger(flags.get(name)) : null;
    }

    private void set(String name, String value) {
        if (List.of("seats", "seed").contains(name) && !value.matches("\\d+")) {
            throw new Mistake("--" + name + " needs a whole number, so not \"" + value + "\".");
        } else if (name.equals("option")) {
            String[] pair = value.split("=", 2);
            options.put(pair[0], pair.length == 2 ? pair[1] : "");
        } else {
            flags.put(name, value);
        }
    }
}
