package labcade;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A game. Extend it, write {@link #start} and {@link #update}, and call {@link #run} from {@code
 * main}. Change its settings, such as {@link #keys}, in your constructor.
 *
 * <p>Each match gets a new object. Places are in pixels from the top left corner, and times are in
 * ticks, 60 to the second.
 */
public abstract class Game {
    static {
        // This comes before the author's static code, so that even a println there is safe.
        Pipe.claim();
    }

    /** The game's name. It is the class's name unless you set it. */
    public String title = "";

    /** The rules, for the players' help screen. */
    public String help = "";

    /** The keys that players can press. A letter is a key too. */
    public List<String> keys = List.of("up", "down", "left", "right", "space");

    /** The fewest players. */
    public int minSeats = 1;

    /** The most players. */
    public int maxSeats = 1;

    /** The world's width. */
    public int width = 640;

    /** The world's height. */
    public int height = 480;

    /** The colour behind everything. */
    public String background = "#181c2c";

    /** How many ticks have been played. */
    public int tick;

    /** How many players this match has. Their seats count from 0. */
    public final int seats;

    /** Each seat's score, which players see. Add to it: {@code scores[seat] += 10}. */
    public final int[] scores;

    /** The match's options, as {@code --option NAME=VALUE} gives them. */
    public final Map<String, String> options;

    final World world;

    /** Makes the game of one match. Labcade calls this through your class's constructor. */
    protected Game() {
        world = World.take(getClass());
        seats = world.seats;
        scores = world.scores;
        options = world.options;
    }

    /** Opens a room for a game. The arguments are those of {@code main}, or a lab's link. */
    public static void run(Class<? extends Game> game, String... arguments) {
        Host.launch(game, arguments);
    }

    // Hooks, which a game writes and Labcade calls.

    /** Sets a match up. */
    protected void start() {}

    /** Plays one tick. */
    protected void update() {}

    /** Is called when a player presses a key. */
    protected void onKey(String key, int seat) {}

    /** Is called when a player clicks or taps. */
    protected void onClick(int x, int y, int seat) {}

    /** Is called when a player types a line. */
    protected void onCommand(String text, int seat) {}

    // Sprites. Those that are added later are drawn on top.

    /** Adds a picture: a file beside your source, or a built-in one like "runner/coin". */
    public Sprite addSprite(String picture, double x, double y) {
        Picture found = world.art.picture(picture, null);
        return addSprite(picture, x, y, found.w, found.h);
    }

    /** Adds a picture, stretched to a size. */
    public Sprite addSprite(String picture, double x, double y, double w, double h) {
        world.art.picture(picture, null);
        Sprite sprite = new Sprite(world, Kinds.of(picture), x, y, w, h);
        sprite.picture = picture;
        return sprite;
    }

    /** Adds a rectangle. A colour is a name like "red", or is like "#ff8800". */
    public Sprite addBox(String colour, double x, double y, double w, double h) {
        Sprite sprite = new Sprite(world, "box", x, y, w, h);
        sprite.colour = Colours.check(colour, null);
        return sprite;
    }

    /** Adds a circle that is {@code size} across, in a box whose top left corner is (x, y). */
    public Sprite addCircle(String colour, double x, double y, double size) {
        Sprite sprite = new Sprite(world, "circle", x, y, size, size);
        sprite.colour = Colours.check(colour, null);
        sprite.shape = "ellipse";
        return sprite;
    }

    /** Adds white text that is 16 pixels high. */
    public Sprite addText(Object text, double x, double y) {
        return addText(text, x, y, 16);
    }

    /** Adds white text that is {@code size} high. */
    public Sprite addText(Object text, double x, double y, double size) {
        String words = String.valueOf(text);
        Sprite sprite = new Sprite(world, "text", x, y, size * words.length(), size);
        sprite.colour = "white";
        sprite.text = words;
        return sprite;
    }

    /** Returns a new list of the sprites of a kind or a picture, oldest first. */
    public List<Sprite> findAll(String kind) {
        return world.kinds.find(kind, world.sprites.values());
    }

    // Tiles.

    /**
     * Lays a map of tiles that are {@code cell} pixels square, and makes the world its size. {@code
     * looks} gives a picture or a colour for each character.
     */
    public void setTiles(List<String> rows, int cell, Map<Character, String> looks) {
        if (rows.stream().allMatch(String::isEmpty)) {
            throw new Mistake("The map has no tiles.");
        } else if (cell < 1) {
            throw new Mistake("A tile is at least 1 pixel across, so not " + cell + ".");
        }
        world.tiles = new Tiles(rows, cell);
        world.looks = new Message();
        for (Map.Entry<Character, String> entry : new TreeMap<>(looks).entrySet()) {
            String look = entry.getValue();
            boolean isColour = Colours.isColour(look) || look.startsWith("#");
            String name = isColour ? Colours.check(look, null) : world.art.picture(look, null).name;
            world.looks.with(entry.getKey().toString(), name);
        }
        width = world.tiles.columns * cell;
        height = rows.size() * cell;
    }

    /** Lays a map whose rows are in an array. */
    public void setTiles(String[] rows, int cell, Map<Character, String> looks) {
        setTiles(Arrays.asList(rows), cell, looks);
    }

    /** Lays a map whose rows are the lines of a text, such as {@link #readFile} returns. */
    public void setTiles(String rows, int cell, Map<Character, String> looks) {
        setTiles(rows.replaceAll("^[\r\n]+", "").stripTrailing().split("[ \t\r]*\n"), cell, looks);
    }

    /** Returns the character of the tile at a pixel. Off the map, it is a space. */
    public char tileAt(double x, double y) {
        return world.tiles.at(x, y);
    }

    /** Changes the tile at a pixel. */
    public void setTile(double x, double y, char tile) {
        world.tiles.set(x, y, tile);
    }

    /** Returns the top left corner of each tile with this character, row by row. */
    public List<Tile> findTiles(char tile) {
        return world.tiles.find(tile);
    }

    /** Returns a text file of the match's pack, or else one beside your source. */
    public String readFile(String name) {
        return world.art.text(name, world.files);
    }

    // Keys.

    /** Says whether the first player is holding a key. */
    public boolean isDown(String key) {
        return isDown(key, 0);
    }

    /** Says whether a player is holding a key. Even the shortest tap counts for a tick. */
    public boolean isDown(String key, int seat) {
        return wasPressed(key, seat) || world.down.contains(Map.entry(seat, key));
    }

    /** Says whether the first player pressed a key on this very tick. */
    public boolean wasPressed(String key) {
        return wasPressed(key, 0);
    }

    /** Says whether a player pressed a key on this very tick. */
    public boolean wasPressed(String key, int seat) {
        Spelling.checkKey(key, keys);
        return world.pressed.contains(Map.entry(world.checkSeat(seat), key));
    }

    // Time and chance.

    /** Does something once, after some ticks: {@code after(60, () -> coin.remove())}. */
    public Timer after(int ticks, Runnable action) {
        return world.addTimer(ticks, false, action);
    }

    /** Does something again and again, this many ticks apart. */
    public Timer every(int ticks, Runnable action) {
        return world.addTimer(ticks, true, action);
    }

    /** Returns a whole number from {@code low} to {@code high}, including both. */
    public int randomInt(int low, int high) {
        if (high < low) {
            throw new Mistake("There is no number from " + low + " up to " + high + ".");
        }
        return (int) (low + world.random.below((long) high - low + 1));
    }

    /** Returns one item of a list. */
    public <T> T randomChoice(List<T> choices) {
        if (choices.isEmpty()) {
            throw new Mistake("There is nothing to choose from, since the list is empty.");
        }
        return choices.get(randomInt(0, choices.size() - 1));
    }

    // Telling the players.

    /** Plays a WAV file beside your source, or a built-in sound like "runner/coin". */
    public void playSound(String sound) {
        world.art
                .sound(sound)
                .filter(it -> world.events.size() < Limits.SOUNDS)
                .ifPresent(it -> world.events.add(new Message().with("kind", it)));
    }

    /** Shows a value beside the score, such as the lives left. */
    public void show(String name, Object value) {
        world.show(world.hud, name, value);
    }

    /** Shows one seat's own value. */
    public void show(String name, Object value, int seat) {
        world.show(world.seatHuds.get(world.checkSeat(seat)), name, value);
    }

    /** Adds a line to the text that the players read. */
    public void say(Object text) {
        world.say(String.valueOf(text));
    }

    /** Ends the match as a win for everyone. */
    public void win() {
        world.finish("won", null);
    }

    /** Ends the match as a win for everyone, with a message. */
    public void win(String message) {
        world.finish("won", message);
    }

    /** Ends the match as a loss for everyone. */
    public void lose() {
        world.finish("lost", null);
    }

    /** Ends the match as a loss for everyone, with a message. */
    public void lose(String message) {
        world.finish("lost", message);
    }

    /** Ends a match between players. The highest score wins. */
    public void end() {
        world.finish("ended", null);
    }

    /** Ends a match between players, and names the winner's seat. */
    public void end(int winner) {
        if (world.isPlaying()) {
            world.hud.put("winner", world.checkSeat(winner));
        }
        world.finish("ended", null);
    }

    /**
     * What {@link Game#after} and {@link Game#every} return. It is a member of {@code Game} so that
     * its name never clashes with {@code java.util.Timer}.
     */
    public static final class Timer {
        private final int period;
        private final Runnable action;
        private long due;
        boolean isOver;

        Timer(long due, int period, Runnable action) {
            this.due = due;
            this.period = period;
            this.action = action;
        }

        /** Stops the timer, so that its action does not happen again. */
        public void cancel() {
            isOver = true;
        }

        void fire(int tick) {
            if (!isOver && due <= tick) {
                due = (long) tick + period;
                isOver = period == 0;
                action.run();
            }
        }
    }
}
