package labcade;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Turns start and tick messages into calls of a game's hooks, and its state into frames. */
final class Runner {
    final Art art;
    final Message gameLine;
    Game game;
    private final Class<? extends Game> type;
    private final Source source;
    private Message sent = new Message();

    Runner(Class<? extends Game> type, Source source) {
        this.type = type;
        this.source = source;
        Hooks hooks = new Hooks(type, Game.class, source);
        hooks.check();
        art = new Art(source);
        art.supplyMusic();
        game = newGame(new Message());
        gameLine = Message.of("game").with("title", Hooks.nameOr(game.title, type));
        gameLine.with("keys", new ArrayList<>(game.keys));
        gameLine.with("seats", List.of(game.minSeats, Math.max(game.minSeats, game.maxSeats)));
        gameLine.with("size", List.of(game.width, game.height));
        gameLine.with("pointer", hooks.has("onClick")).with("typing", hooks.has("onCommand"));
        gameLine.with("help", "".equals(game.help) ? null : game.help);
    }

    /** Returns any new assets, and then the frame. */
    List<Message> answer(Message request) {
        if (request.is("start")) {
            sent = new Message();
            game = newGame(request);
            List<Object> settings = fixedSettings();
            game.start();
            if (!settings.equals(fixedSettings())) {
                String late = "start is too late to set the title, help, keys or seats.";
                Reports.warn(late + " Set them in the constructor.", source.find("void\\s+start"));
            }
        } else if (game.world.isPlaying()) {
            tick(request);
        }
        Message frame = frame();
        List<Message> lines = art.takeAssets();
        lines.add(frame);
        return lines;
    }

    /** Returns the settings that the room has been told already. */
    private List<Object> fixedSettings() {
        return Arrays.asList(game.title, game.help, game.keys, game.minSeats, game.maxSeats);
    }

    private Game newGame(Message start) {
        World.NEXT.set(new World(art, start));
        try {
            return Hooks.construct(type);
        } finally {
            World.NEXT.remove();
        }
    }

    private void tick(Message request) {
        World world = game.world;
        game.tick = ++world.tick;
        world.pressed.clear();
        for (Message input : request.list("inputs", Message.class)) {
            if (world.isPlaying()) {
                apply(input, input.integer("seat", 0));
            }
        }
        world.sprites.values().forEach(Sprite::move);
        for (Game.Timer timer : List.copyOf(world.timers)) {
            if (world.isPlaying()) {
                timer.fire(world.tick);
            }
        }
        world.timers.removeIf(timer -> timer.isOver);
        if (world.isPlaying()) {
            game.update();
        }
    }

    private void apply(Message input, int seat) {
        if (input.is("key")) {
            Map.Entry<Integer, String> key = Map.entry(seat, input.text("key"));
            if (!input.flag("down")) {
                game.world.down.remove(key);
            } else if (game.world.down.add(key)) {
                game.world.pressed.add(key);
                // A beginner compares strings with ==, which then works against a literal.
                game.onKey(key.getValue().intern(), seat);
            }
        } else if (input.is("pointer") && input.flag("down")) {
            game.onClick(input.integer("x", 0), input.integer("y", 0), seat);
        } else if (input.is("command")) {
            game.onCommand(input.text("text"), seat);
        }
    }

    private Message frame() {
        Message state = game.world.state().with("size", List.of(game.width, game.height));
        state.with("background", Colours.check(game.background, null));
        Message frame = Message.of("frame");
        state.forEach((name, now) -> frame.with(name, now.equals(sent.get(name)) ? null : now));
        sent = state;
        if (!game.world.events.isEmpty()) {
            frame.with("events", List.copyOf(game.world.events));
            game.world.events.clear();
        }
        Limits.checkCrowd(frame, game.world.sprites.values());
        return frame;
    }
}
