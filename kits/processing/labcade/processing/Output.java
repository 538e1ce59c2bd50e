package labcade.processing;

import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/** Writes messages to Labcade, and warnings to the log. */
final class Output {
    private static final int MAX_WARNINGS = 100;
    private static final Set<String> WARNED = new HashSet<>();

    private final PrintStream stream;

    Output(PrintStream stream) {
        this.stream = stream;
    }

    synchronized void send(Json message) {
        byte[] line = (message + "\n").getBytes(StandardCharsets.UTF_8);
        stream.write(line, 0, line.length);
        stream.flush();
    }

    /** Logs a warning once, however many frames repeat its cause. */
    static synchronized void warn(String text) {
        if (WARNED.size() < MAX_WARNINGS && WARNED.add(text)) {
            System.err.println(text);
        }
    }

    static void cannotShow(String call) {
        warn("Labcade cannot show " + call + ".");
    }
}
