package labcade;

import java.util.List;
import java.util.TreeMap;

/** Runs a game for Labcade: on standard input and output, or as the host of a room. */
final class Host {
    private static final List<String> FLAGS = List.of("code", "player", "name", "seats");
    /** The server has at most eight ticks and one start in flight. */
    private static final int KEPT_FRAMES = 9;

    private static final long POLL_MILLIS = 200;
    private static final String FIX_IT =
            "The game has stopped. Fix it and save, and it starts again in the same room.";

    private final Connection connection;
    private final Reloader reloader;
    private final TreeMap<Long, List<Message>> kept = new TreeMap<>();
    private final Watchdog watchdog = new Watchdog();
    private Runner runner;
    private boolean hasStarted;
    private boolean isStopped;

    private Host(Connection connection, Runner runner, Reloader reloader) {
        this.connection = connection;
        this.runner = runner;
        this.reloader = reloader;
    }

    static void launch(Class<? extends Game> type, String[] arguments) {
        Reloader.intercept(type);
        try {
            StackTraceElement caller = Place.caller();
            Source source = new Source(type, caller == null ? null : caller.getFileName());
            if (Pipe.claim() != null) {
                serve(new Runner(type, source), Pipe.claim());
            } else {
                Arguments given = new Arguments(arguments, FLAGS);
                Reloader reloader = new Reloader(source, caller, arguments);
                host(new Runner(type, source), source, reloader, given);
            }
        } catch (Throwable error) {
            Reports.exit(error);
        }
    }

    private static void serve(Runner runner, Pipe pipe) {
        pipe.send(List.of(runner.gameLine));
        for (Message request = pipe.receive(); request != null; request = pipe.receive()) {
            if (request.is("start") || request.is("tick")) {
                pipe.send(runner.answer(request));
            }
        }
    }

    private static void host(Runner runner, Source source, Reloader reloader, Arguments given) {
        try (Connection connection = new Connection(given, source.folder(), "")) {
            List<Integer> range = runner.gameLine.list("seats", Integer.class);
            int fewest = range.get(0);
            Object seats = given.number("seats");
            boolean hasChoice = seats == null && fewest < range.get(1);
            if (hasChoice && connection.wasAskedFor) {
                String question = "How many players, from " + fewest + " to " + range.get(1) + "?";
                String answer = Console.ask(question + " Press Enter for " + fewest + ": ");
                seats = answer.matches("\\d{1,3}") ? Integer.valueOf(answer) : null;
            }
            Message request = Message.of("host").with("seats", seats);
            request.with("name", given.flags.get("name"));
            Message hosting = connection.open(request, List.of(runner.gameLine));
            Console.tell("hosting room " + hosting.text("room"));
            Console.tell(connection.link.withCode(hosting.text("link")));
            Console.tell("Open that link to play, and share it. " + reloader.promise());
            if (hasChoice && !connection.wasAskedFor) {
                Console.tell(
                        "For more players than " + fewest + ", add --seats " + range.get(1) + ".");
            }
            new Host(connection, runner, reloader).serveRoom();
        }
    }

    private void serveRoom() {
        long nextLook = System.nanoTime();
        while (true) {
            Message message = connection.receive(POLL_MILLIS);
            if (message != null) {
                handle(message);
            }
            if (System.nanoTime() >= nextLook) {
                nextLook = System.nanoTime() + POLL_MILLIS * 1_000_000;
                reloader.watch(runner.art.files);
                if (reloader.wasSaved()) {
                    reload();
                }
            }
        }
    }

    private void handle(Message message) {
        if (message.is("start") || message.is("tick") && hasStarted) {
            hasStarted = true;
            answer(message, message.whole("seq"));
        } else if (message.is("hosting") && !hasStarted) {
            // The game line may have been lost with the connection.
            connection.send(List.of(runner.gameLine));
        } else if (message.is("notice")) {
            Console.tell(message.text("text"));
        } else if (Connection.isFinal(message)) {
            throw new Mistake("The room has closed: " + message.text("message"));
        } else if (message.is("error") && !isStopped) {
            // Each frame that was on its way gets the same error, so only the first is told.
            isStopped = true;
            Console.tell(message.text("message") + "\n" + FIX_IT);
        }
    }

    /** A request that comes again, after a break, gets the same answer and is not played twice. */
    private void answer(Message request, long seq) {
        if (!kept.containsKey(seq) && !isStopped) {
            try {
                List<Message> lines = watchdog.time(() -> runner.answer(request));
                lines.get(lines.size() - 1).with("seq", seq);
                kept.put(seq, lines);
            } catch (Throwable error) {
                kept.put(seq, List.of(Reports.report(error)));
                isStopped = true;
                Console.tell(FIX_IT);
            }
            if (kept.size() > KEPT_FRAMES) {
                kept.pollFirstEntry();
            }
        }
        connection.send(kept.getOrDefault(seq, List.of()));
    }

    private void reload() {
        Reports.forgetWarnings();
        try {
            runner = reloader.load();
        } catch (Throwable error) {
            Reports.report(error);
            Console.tell("The room still has the last version. Fix this and save again.");
            return;
        }
        kept.clear();
        hasStarted = false;
        isStopped = false;
        connection.send(List.of(runner.gameLine));
        Console.tell("Restarted.");
    }
}
