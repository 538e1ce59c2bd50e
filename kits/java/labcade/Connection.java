package labcade;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A connection to a server that comes back by itself, to the same room or seat. */
final class Connection implements AutoCloseable {
    /** The server pings far more often than this, so such a silence means a dead network. */
    private static final long SILENCE_MILLIS = 45_000;
    /** The server keeps a room for as long. */
    private static final int RETRY_SECONDS = 600;
    /** A room that is closing sends its last result within this time. */
    private static final long CLOSING_MILLIS = 2000;

    private static final long NANOS_A_SECOND = 1_000_000_000;
    private static final List<String> ANSWERS = List.of("hosting", "welcome", "error");
    private static final List<String> CODES = List.of("code", "player");

    final Link link;
    final boolean wasAskedFor;
    private final Path folder;
    private final Guest guest;
    private final Object reading = new Object();
    private volatile Socket socket;
    private volatile boolean isLeaving;
    private volatile boolean isHosting;
    private String token;

    /** Each bot in a folder is a guest of its own. The games there are one, with no bot's name. */
    Connection(Arguments given, Path folder, String bot) {
        this.folder = folder;
        wasAskedFor = given.link == null || given.link.isEmpty();
        link = wasAskedFor ? Link.askFor(folder) : new Link(given.link);
        for (String name : CODES) {
            link.parameters.compute(name, (key, inLink) -> given.flags.getOrDefault(name, inLink));
        }
        guest = new Guest(link, folder, bot);
        // This gives up the room or the seat at Ctrl+C, or at an IDE's stop button.
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Says whether a message ends the program's time in the room. */
    static boolean isFinal(Message message) {
        List<String> codes = List.of("kicked", "too-fast", "bad-option");
        return message.is("error") && codes.contains(message.text("code"));
    }

    /** Sends a host or a join message, and returns the server's acceptance. */
    Message open(Message request, List<Message> following) {
        while (true) {
            boolean isGuest = link.parameters.getOrDefault("player", "").isEmpty();
            CODES.forEach(name -> request.with(name, link.parameters.get(name)));
            request.with("player", isGuest ? guest.load() : null);
            List<Message> messages = new ArrayList<>(List.of(request));
            messages.addAll(following);
            Message answer;
            try {
                answer = request(messages);
            } catch (IOException error) {
                String advice = "Check the link, and that the server is running.";
                String cause = " (" + error.getMessage() + "). ";
                throw new Mistake("Cannot reach Labcade at " + link + cause + advice);
            }
            if (!answer.is("error")) {
                isHosting = answer.is("hosting");
                if (isGuest) {
                    guest.save(answer.text("player"));
                }
                if (wasAskedFor) {
                    link.remember(folder);
                }
                return answer;
            }
            boolean wantsCode = answer.text("code").equals("bad-code") && isGuest;
            boolean isPersonal = answer.text("message").contains("personal code");
            String question = isPersonal ? "Type your personal code: " : "Type the lab code: ";
            String code = wantsCode ? Console.ask(question) : "";
            if (code.isEmpty()) {
                throw new Mistake("The server refused: " + answer.text("message"));
            }
            link.parameters.put(isPersonal ? "player" : "code", code);
        }
    }

    /** Sends messages if it can. {@link #receive} notices a failure, and recovers. */
    void send(List<Message> messages) {
        Socket open = socket;
        try {
            if (open != null) {
                open.send(messages);
            }
        } catch (IOException lost) {
            // What has arrived may say why, so it is still read.
            open.abort();
            open.onError(null, lost);
        }
    }

    /** Returns the next message, or null. After a break, that is a new hosting or welcome. */
    Message receive(long millis) {
        waitIfLeaving();
        try {
            return socket.quietMillis() < SILENCE_MILLIS ? next(millis) : resume();
        } catch (IOException lost) {
            return resume();
        }
    }

    @Override
    public synchronized void close() {
        if (socket != null && !isLeaving) {
            isLeaving = true;
            send(List.of(Message.of("leave")));
            try {
                while (isHosting && next(CLOSING_MILLIS) != null) {
                    continue;
                }
            } catch (IOException closed) {
                // The room has said all that it had to.
            }
            socket.closeGently();
        }
    }

    /** Tells a host of each replay here, since the last one comes while it is leaving. */
    private Message next(long millis) throws IOException {
        // The shutdown hook reads too, and must not end the program before a link is printed.
        synchronized (reading) {
            Message message = socket.receive(millis);
            if (message != null && message.is("result") && isHosting) {
                Console.tell("The replay of that match: " + link.replay(message.text("replay")));
            }
            return message;
        }
    }

    private void waitIfLeaving() {
        while (isLeaving) {
            // The shutdown hook is closing the socket, and the program is about to end.
            LockSupport.park();
        }
    }

    private Message resume() {
        waitIfLeaving();
        Console.tell("The connection was lost. Trying to get back...");
        Message resume = Message.of("resume").with("token", token).with("breakpoints", true);
        for (int attempt = 0; attempt < RETRY_SECONDS; attempt++) {
            LockSupport.parkNanos(attempt == 0 ? 0 : NANOS_A_SECOND);
            try {
                Message answer = request(List.of(resume));
                if (!answer.is("error")) {
                    Console.tell("Connected again.");
                    return answer;
                } else if (!answer.text("code").equals("server-full")) {
                    throw new Mistake("The room has closed. Run the program again for a new one.");
                }
            } catch (IOException stillAway) {
                continue;
            }
        }
        throw new Mistake("Cannot reach Labcade at " + link + " any more.");
    }

    private Message request(List<Message> messages) throws IOException {
        if (socket != null) {
            socket.abort();
        }
        socket = Socket.connect(link);
        send(messages);
        while (socket.quietMillis() < SILENCE_MILLIS) {
            Message answer = socket.receive(1000);
            if (answer != null && ANSWERS.contains(answer.text("type"))) {
                token = answer.is("error") ? token : answer.text("token");
                return answer;
            }
        }
        throw new IOException("it does not answer");
    }
}
