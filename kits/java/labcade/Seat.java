package labcade;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Plays a bot in a seat of a room. */
final class Seat {
    private static final List<String> FLAGS =
            List.of("code player name seats room game pack seed option lockstep".split(" "));
    /** The server allows 240 messages a second, and closes the connection at more. */
    private static final long NANOS_A_MESSAGE = 5_000_000;

    private static final long BURST_NANOS = 500_000_000;
    /** A press that the server never acknowledges must not stall the bot. */
    private static final int ACK_TICKS = 60;

    private final Connection connection;
    private final Player player;
    private final AtomicReference<String> replay = new AtomicReference<>();
    private boolean isLockstep;
    private String stepped;
    private Integer pressedAt;
    private int seq;
    private long readyAt = System.nanoTime();

    private Seat(Connection connection, Player player) {
        this.connection = connection;
        this.player = player;
    }

    static void join(Player player, String[] arguments) {
        Arguments given = new Arguments(arguments, FLAGS);
        String bot = player.bot.getClass().getName();
        try (Connection connection = new Connection(given, player.source.folder(), bot)) {
            Link link = connection.link;
            Message welcome =
                    connection.open(request(player.bot, given, link.parameters), List.of());
            Console.tell("playing in room " + welcome.text("room"));
            Console.tell(link.withCode(link + "watch/" + welcome.text("room")));
            Seat seat = new Seat(connection, player);
            // A hook also runs after an exception has been reported, and at Ctrl+C.
            Thread farewell = new Thread(() -> seat.tellReplay(welcome.text("player")));
            Runtime.getRuntime().addShutdownHook(farewell);
            Message mine = seat.play(welcome).ofSeat("seats", player.seat);
            Console.tell(mine.text("outcome") + " with a score of " + mine.text("score"));
            seat.tellReplay(welcome.text("player"));
        }
    }

    /** Prints the link of the replay, once, however the bot's part in the match ended. */
    private void tellReplay(String secret) {
        String match = replay.getAndSet(null);
        if (match == null) {
            return;
        }
        // Only the bot's own player may read its notes, so that link signs a tab in as them.
        boolean hasNoted = player.bot.controls.hasNoted;
        String link = Link.with(connection.link.replay(match), "player", hasNoted ? secret : null);
        Console.tell("The replay: " + link);
        if (hasNoted) {
            String warning = "That link signs you in, so do not share it.";
            Console.tell("Press i there to read your notes. " + warning);
        }
    }

    private static Message request(Bot bot, Arguments given, Map<String, String> inLink) {
        String name = Hooks.nameOr(given.flags.getOrDefault("name", bot.name), bot.getClass());
        Message join = Message.of("join").with("name", name);
        join.with("breakpoints", true);
        String room = given.flags.getOrDefault("room", inLink.get("room"));
        if (room != null) {
            return join.with("room", room);
        }
        Message options = new Message().withAll(given.options);
        options.with("clock", given.flags.containsKey("lockstep") ? "lockstep" : null);
        join.with("game", given.flags.getOrDefault("game", inLink.getOrDefault("game", bot.game)));
        join.with("pack", given.flags.getOrDefault("pack", inLink.get("pack")));
        join.with("seats", given.number("seats")).with("seed", given.number("seed"));
        return join.with("options", options);
    }

    /** Returns the match's result. */
    private Message play(Message firstWelcome) {
        welcome(firstWelcome);
        Message scene = null;
        while (true) {
            // Scenes that came while the bot was thinking are old, so it reads to the last.
            Message message = connection.receive(scene == null ? 1000 : 0);
            if (message == null) {
                if (scene != null && scene.text("phase").equals("playing")) {
                    answer(scene);
                }
                scene = null;
            } else if (message.is("scene")) {
                scene = message;
                if (scene.integer("tick", 0) > 0) {
                    replay.set(scene.text("match"));
                }
            } else if (message.is("welcome")) {
                welcome(message);
                scene = null;
            } else if (message.is("result")) {
                replay.set(message.text("replay"));
                return message;
            } else if (Connection.isFinal(message)) {
                throw new Mistake("The server ended the match: " + message.text("message"));
            } else if (message.is("error") || message.is("notice")) {
                Console.tell(message.text("message") + message.text("text"));
            }
        }
    }

    private void welcome(Message welcome) {
        player.welcome(welcome);
        isLockstep = welcome.text("clock").equals("lockstep");
        stepped = null;
        pressedAt = null;
    }

    private void answer(Message scene) {
        String moment = scene.text("match") + " " + scene.text("tick");
        if (!isLockstep) {
            act(scene, scene.integer("tick", 0));
        } else if (!moment.equals(stepped)) {
            stepped = moment;
            connection.send(player.step(scene));
        }
    }

    /** Chooses once the scene shows the last press, or the bot would press twice. */
    private void act(Message scene, int tick) {
        boolean isRecent = pressedAt != null && tick >= pressedAt && tick - pressedAt < ACK_TICKS;
        long now = System.nanoTime();
        if (isRecent && scene.ofSeat("acks", player.seat).whole("seq") != seq || now < readyAt) {
            return;
        }
        List<Message> messages = player.answer(scene);
        pressedAt = null;
        if (!messages.isEmpty() && !messages.get(messages.size() - 1).is("note")) {
            messages.get(messages.size() - 1).with("seq", ++seq);
            pressedAt = tick;
        }
        readyAt = Math.max(readyAt, now - BURST_NANOS) + messages.size() * NANOS_A_MESSAGE;
        connection.send(messages);
    }
}
