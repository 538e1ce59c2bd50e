package labcade;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A whole match at one tick, as one seat sees it. */
public final class Scene {
    /** The seat that sees it. */
    public final int seat;

    /** How many ticks have been played. */
    public final int tick;

    /** This is "playing" until the match is "won", "lost" or "ended". */
    public final String phase;

    /** The level, counted from 0. */
    public final int level;

    /** The side of a tile, in pixels. */
    public final int cell;

    /** The rows of tiles. */
    public final List<String> grid;

    /** The values that players see. Each seat's own are in a list under "seats". */
    public final Map<String, Object> hud;

    /** The last lines of text. */
    public final List<String> log;

    /** The kinds of this tick's events. */
    public final List<String> events = new ArrayList<>();

    /** Everything in the match. */
    public final List<Entity> entities = new ArrayList<>();

    /**
     * This seat's "player", or else the first entity that is this seat's. It is null while the
     * player is dead, and in a game that gives no sprite a seat.
     */
    public final Entity me;

    private final Tiles tiles;
    private final Message values;

    /** Reads a scene message, such as a line that {@code labcade-server simulate} prints. */
    public Scene(String message, int seat) {
        this(Json.parse(message), seat);
    }

    Scene(Message message, int seat) {
        this.seat = seat;
        tick = message.integer("tick", 0);
        phase = message.containsKey("phase") ? message.text("phase").intern() : "playing";
        level = message.integer("level", 0);
        cell = message.integer("cell", 0);
        grid = message.list("grid", String.class);
        hud = message.object("hud");
        values = new Message().withAll(hud).withAll(message.object("hud").ofSeat("seats", seat));
        log = message.list("log", String.class);
        message.list("events", Message.class).forEach(event -> events.add(event.text("kind")));
        message.list("entities", Message.class).forEach(it -> entities.add(new Entity(it)));
        tiles = new Tiles(grid, cell);
        Stream<Entity> players =
                findAll("player").stream().filter(it -> it.seat == seat || it.seat < 0);
        Stream<Entity> mine = entities.stream().filter(it -> it.seat == seat);
        me = Stream.concat(players, mine).findFirst().orElse(null);
    }

    /** Returns the first entity of a kind, or null. */
    public Entity find(String kind) {
        return findAll(kind).stream().findFirst().orElse(null);
    }

    /** Returns a new list of the entities of a kind, or of a picture like "runner/coin". */
    public List<Entity> findAll(String kind) {
        List<Entity> found = new ArrayList<>(entities);
        String bare = Kinds.bare(kind);
        found.removeIf(entity -> !entity.kind.equals(kind) && !entity.kind.equals(bare));
        return found;
    }

    /** Returns the character of the tile at a pixel. Off the map, it is a space. */
    public char tileAt(double x, double y) {
        return tiles.at(x, y);
    }

    /** Returns the top left corner of each tile with this character, row by row. */
    public List<Tile> findTiles(char tile) {
        return tiles.find(tile);
    }

    /** Returns a number in the HUD, such as "lives": this seat's own, or else everyone's. */
    public int number(String name) {
        if (!(values.get(name) instanceof Number)) {
            Set<String> known = new TreeSet<>(values.keySet());
            known.removeIf(it -> !(values.get(it) instanceof Number));
            String hint = Spelling.didYouMean(name, known);
            throw new Mistake("The HUD has no number \"" + name + "\"." + hint);
        }
        return values.integer(name, 0);
    }
}
