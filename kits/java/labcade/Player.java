package labcade;

import java.util.ArrayList;
import java.util.List;

/** Runs a bot for Labcade, and decides when it chooses. */
final class Player {
    private static final String NO_ME =
            "scene.me is null now. It is while your player is dead, and in a game that gives no"
                    + " sprite a seat. Begin choose with: if (scene.me == null) { return null; }";

    final Bot bot;
    final Source source;
    int seat;
    private String match = "";
    private int nextTick;

    private Player(Class<? extends Bot> type) {
        source = new Source(type);
        Hooks hooks = new Hooks(type, Bot.class, source);
        hooks.check();
        if (!hooks.has("choose")) {
            String method = "public String choose(Scene scene)";
            throw new Mistake(type.getSimpleName() + " needs a method: " + method);
        }
        bot = Hooks.construct(type);
    }

    static void launch(Class<? extends Bot> type, String[] arguments) {
        try {
            Player player = new Player(type);
            if (Pipe.claim() != null) {
                player.serve(Pipe.claim());
            } else {
                Seat.join(player, arguments);
            }
        } catch (Throwable error) {
            Reports.exit(error);
        }
    }

    void welcome(Message welcome) {
        seat = welcome.integer("seat", 0);
        bot.controls.keys = welcome.list("keys", String.class);
        bot.controls.holdAgain();
    }

    /** Returns any note, and then the inputs. */
    List<Message> answer(Message scene) {
        int tick = scene.integer("tick", 0);
        if (!scene.text("match").equals(match)) {
            match = scene.text("match");
            nextTick = 0;
        }
        if (!scene.text("phase").equals("playing") || tick < nextTick) {
            return new ArrayList<>();
        }
        bot.controls.beginChoice();
        String key = choose(new Scene(scene, seat));
        nextTick = tick + Math.max(1, bot.pace);
        try {
            if (key != null && !key.isEmpty()) {
                bot.controls.press(key);
            }
        } catch (Mistake mistake) {
            Place place = source.find("\"\\Q" + key + "\\E\"");
            place = place == null ? source.find("String\\s+choose") : place;
            throw new Mistake(mistake.getMessage(), place);
        }
        return bot.controls.take();
    }

    private String choose(Scene scene) {
        try {
            return bot.choose(scene);
        } catch (NullPointerException error) {
            if (scene.me == null) {
                Reports.warn(NO_ME, source.find("String\\s+choose"));
            }
            throw error;
        }
    }

    /** Answers a scene in lockstep. */
    List<Message> step(Message scene) {
        List<Message> messages = answer(scene);
        messages.add(Message.of("step"));
        return messages;
    }

    private void serve(Pipe pipe) {
        for (Message it = pipe.receive(); it != null && !it.is("result"); it = pipe.receive()) {
            if (it.is("welcome")) {
                welcome(it);
            } else if (it.is("scene")) {
                pipe.send(step(it));
            }
        }
    }
}
