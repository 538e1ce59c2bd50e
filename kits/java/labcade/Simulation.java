package labcade;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Plays one match in a unit test, with no server and no clock. Inputs apply on the next tick that
 * {@link #step} plays.
 *
 * @param <G> the game's class
 */
public final class Simulation<G extends Game> {
    /** The game's object, with all of its variables. */
    public final G game;

    private final Runner runner;
    private final Message state = new Message();
    private final List<Message> inputs = new ArrayList<>();

    /** Starts a match with the fewest seats, and the seed 0. */
    public Simulation(Class<G> type) {
        this(type, 0, 0);
    }

    /** Starts a match with some seats and a seed. */
    public Simulation(Class<G> type, int seats, long seed) {
        this(type, seats, seed, Map.of());
    }

    /** Starts a match with some seats, a seed and options. */
    public Simulation(Class<G> type, int seats, long seed, Map<String, String> options) {
        runner = new Runner(type, new Source(type));
        Message start = Message.of("start").with("seats", seats > 0 ? seats : runner.game.minSeats);
        play(start.with("seed", seed).with("options", new Message().withAll(options)));
        game = type.cast(runner.game);
    }

    /** Returns what a bot in the first seat would see now. */
    public Scene scene() {
        return scene(0);
    }

    /** Returns what a bot in this seat would see now. */
    public Scene scene(int seat) {
        return new Scene(state.with("tick", game.world.tick), seat);
    }

    /** Plays one tick. */
    public void step() {
        step(1);
    }

    /** Plays some ticks. Nothing changes once the match has ended. */
    public void step(int ticks) {
        for (int i = 0; i < ticks; i++) {
            Message tick = Message.of("tick").with("inputs", List.copyOf(inputs));
            inputs.clear();
            play(tick);
        }
    }

    /** Taps a key of the first seat. */
    public void press(String key) {
        press(key, 0);
    }

    /** Taps a key. */
    public void press(String key, int seat) {
        hold(key, seat);
        release(key, seat);
    }

    /** Puts a key of the first seat down until {@link #release}. */
    public void hold(String key) {
        hold(key, 0);
    }

    /** Puts a key down until {@link #release}. */
    public void hold(String key, int seat) {
        edge(key, seat, true);
    }

    /** Lets go of a key of the first seat. */
    public void release(String key) {
        release(key, 0);
    }

    /** Lets go of a key. */
    public void release(String key, int seat) {
        edge(key, seat, false);
    }

    /** Clicks on a pixel, as the first seat. */
    public void click(int x, int y) {
        click(x, y, 0);
    }

    /** Clicks on a pixel. */
    public void click(int x, int y, int seat) {
        input(Message.of("pointer").with("x", x).with("y", y).with("down", true), seat);
    }

    /** Types a line, as the first seat. */
    public void command(String text) {
        command(text, 0);
    }

    /** Types a line. */
    public void command(String text, int seat) {
        input(Message.of("command").with("text", text), seat);
    }

    private void edge(String key, int seat, boolean down) {
        Spelling.checkKey(key, game.keys);
        input(Message.of("key").with("key", key).with("down", down), seat);
    }

    private void input(Message input, int seat) {
        inputs.add(input.with("seat", game.world.checkSeat(seat)));
    }

    private void play(Message request) {
        List<Message> lines = runner.answer(request);
        state.remove("events");
        state.putAll(lines.get(lines.size() - 1));
    }
}
