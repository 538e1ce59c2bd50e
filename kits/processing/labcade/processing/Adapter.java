package labcade.processing;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import processing.data.JSONObject;

/** Runs an unchanged Processing sketch as a game program, with no window and no real clock. */
public final class Adapter {
    private static final long START_CPU_SECONDS = 5;
    private static final long TICK_CPU_SECONDS = 1;
    private static final int ANSWERS_BETWEEN_COUNTS = 8;
    private static final int MAX_OPEN_FILES = 200;

    private final String mainClass;
    private final Output output = new Output(System.out);
    private final Folder folder = new Folder();
    private final Pictures pictures = new Pictures(folder, output);
    private final Watchdog watchdog = new Watchdog(output);
    private Session session;
    private boolean crashed;
    private long answers;

    private Adapter(String mainClass) {
        this.mainClass = mainClass;
    }

    /** Takes the sketch's class, its title, and then its keys, among which may be "pointer". */
    public static void main(String[] args) throws IOException {
        System.setProperty("java.awt.headless", "true");
        Locale.setDefault(Locale.US);
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Adapter adapter = new Adapter(args[0]);
        // The standard streams carry the protocol, so the sketch must not have them.
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);

        adapter.announce(args[1], Arrays.asList(args).subList(2, args.length));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            adapter.answer(JSONObject.parse(line));
            adapter.closeForgottenFiles();
        }
        adapter.folder.discardGivenFiles();
        Runtime.getRuntime().halt(adapter.crashed ? 1 : 0);
    }

    /**
     * Some sketches open a file in every frame and never close it. The collector closes those, but
     * a sandbox's limit on open files would come first.
     */
    private void closeForgottenFiles() {
        if (++answers % ANSWERS_BETWEEN_COUNTS == 0) {
            String[] open = new File("/proc/self/fd").list();
            if (open != null && open.length > MAX_OPEN_FILES) {
                System.gc();
            }
        }
    }

    private void announce(String title, List<String> controls) {
        Json keys = Json.array();
        for (String key : controls) {
            if (!key.equals("pointer")) {
                keys.add(key);
            }
        }
        output.send(
                Json.message("game")
                        .put("title", title)
                        .put("keys", keys)
                        .put("pointer", controls.contains("pointer")));
    }

    private void answer(JSONObject message) {
        String type = message.getString("type", "");
        try {
            if (type.equals("start")) {
                if (session != null) {
                    session.close();
                }
                crashed = false;
                session = new Session(message, folder, pictures);
                watchdog.watch(START_CPU_SECONDS);
                output.send(session.start(mainClass));
            } else if (type.equals("tick") && session != null && !crashed) {
                watchdog.watch(TICK_CPU_SECONDS);
                output.send(session.tick(message));
            }
        } catch (Throwable thrown) {
            crashed = true;
            output.send(Crash.report(thrown));
        } finally {
            watchdog.rest();
        }
    }
}
