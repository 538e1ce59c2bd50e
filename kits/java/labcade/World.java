package labcade;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that the kit keeps for one match, apart from the author's own variables. */
final class World {
    /** The world of the game that is being constructed, whose fields may already add sprites. */
    static final ThreadLocal<World> NEXT = new ThreadLocal<>();

    private static final int LOG_LINES = 50;

    final Art art;
    final int seats;
    final Map<String, String> options;
    final Map<String, String> files;
    final SplitMix64 random;
    final int[] scores;
    final Map<Integer, Sprite> sprites = new LinkedHashMap<>();
    final Kinds kinds = new Kinds();
    final List<Game.Timer> timers = new ArrayList<>();
    /** Each of these is a seat and a key. */
    final Set<Map.Entry<Integer, String>> down = new HashSet<>();

    final Set<Map.Entry<Integer, String>> pressed = new HashSet<>();
    final Message hud = new Message();
    final List<Message> seatHuds = new ArrayList<>();
    final List<Message> events = new ArrayList<>();
    int tick;
    Tiles tiles = new Tiles(List.of(), 0);
    Message looks = new Message();
    private final List<String> log = new ArrayList<>();
    private String phase = "playing";
    private String banner;
    private int lastId;

    World(Art art, Message start) {
        this.art = art;
        seats = start.integer("seats", 1);
        options = start.texts("options");
        files = start.texts("files");
        random = new SplitMix64(start.whole("seed"));
        scores = new int[seats];
        for (int seat = 0; seat < seats; seat++) {
            seatHuds.add(new Message());
        }
    }

    /** Returns the world for a new game, which has its own if a test constructed it. */
    static World take(Class<?> game) {
        World world = NEXT.get();
        NEXT.remove();
        return world != null ? world : new World(new Art(new Source(game)), new Message());
    }

    int add(Sprite sprite) {
        sprites.put(++lastId, sprite);
        return lastId;
    }

    Game.Timer addTimer(int ticks, boolean repeats, Runnable action) {
        if (ticks < 1) {
            throw new Mistake(
                    "A timer counts whole ticks, 60 to the second, so not " + ticks + ".");
        }
        Game.Timer timer = new Game.Timer((long) tick + ticks, repeats ? ticks : 0, action);
        timers.add(timer);
        return timer;
    }

    int checkSeat(int seat) {
        if (seat < 0 || seat >= seats) {
            String rule = "Seats count from 0, and this match has " + seats + ".";
            throw new Mistake("There is no seat " + seat + ". " + rule);
        }
        return seat;
    }

    /** Shows a value in the match's HUD, or in one of the seats'. */
    void show(Message values, String name, Object value) {
        if (!values.containsKey(name)) {
            Limits.checkLength("This value's name", name, Limits.VALUE_NAME, null);
            // A lone player's values are shown together with the match's.
            int count = seats == 1 ? hud.size() + seatHuds.get(0).size() : values.size();
            if (count >= Limits.VALUES) {
                String rule = "A game can show " + Limits.VALUES + " values";
                String advice =
                        "Give a name that stays the same, and then the value: show(\"lives\", 3)";
                throw new Mistake(rule + ", and \"" + name + "\" is one more. " + advice);
            }
        }
        boolean isNumber =
                value instanceof Number && Double.isFinite(((Number) value).doubleValue());
        if (isNumber || value instanceof Boolean) {
            values.put(name, value);
        } else {
            String text = String.valueOf(value);
            values.put(name, Limits.checkLength("This value", text, Limits.VALUE, null));
        }
    }

    void say(String text) {
        for (String line : text.split("\n", -1)) {
            log.add(Limits.checkLength("This line", line, Limits.LINE, null));
        }
        log.subList(0, Math.max(0, log.size() - LOG_LINES)).clear();
    }

    boolean isPlaying() {
        return phase.equals("playing");
    }

    void finish(String phase, String banner) {
        if (isPlaying()) {
            this.phase = phase;
            this.banner = banner;
        }
    }

    /** Returns every field of a frame that lasts until it is replaced. */
    Message state() {
        List<Message> entities = new ArrayList<>();
        for (Sprite sprite : sprites.values()) {
            if (sprite.visible) {
                entities.add(sprite.entity());
            }
        }
        List<Integer> points = new ArrayList<>();
        List<Message> huds = new ArrayList<>();
        for (int seat = 0; seat < seats; seat++) {
            points.add(scores[seat]);
            huds.add(new Message().with("score", scores[seat]).withAll(seatHuds.get(seat)));
        }
        Message values = (seats == 1 ? huds.get(0) : new Message()).withAll(hud);
        values.with("seats", seats == 1 ? null : huds);
        Message state = new Message().with("entities", entities).with("hud", values);
        state.with("scores", points).with("phase", phase);
        if (tiles.cell > 0) {
            state.with("cell", tiles.cell).with("grid", List.copyOf(tiles.rows));
            state.with("tiles", looks);
        }
        return state.with("log", log.isEmpty() ? null : List.copyOf(log)).with("banner", banner);
    }
}
