package labcade;

/**
 * A player. Extend it, write {@link #choose}, and call {@link #run} from {@code main}. Change its
 * settings, such as {@link #pace}, in your constructor.
 */
public abstract class Bot {
    static {
        // This comes before the author's static code, so that even a println there is safe.
        Pipe.claim();
    }

    /** The name that others see. It is the class's name unless you set it. */
    public String name = "";

    /** The game to open a room for, when the link is not a room's. */
    public String game = "demolition";

    /** The fewest ticks from one choice to the next. */
    public int pace = 1;

    final Controls controls = new Controls();

    /** Makes the bot. Labcade calls this through your class's constructor. */
    protected Bot() {}

    /** Plays one match. The arguments are those of {@code main}, or the link of a lab or a room. */
    public static void run(Class<? extends Bot> bot, String... arguments) {
        Player.launch(bot, arguments);
    }

    /** Returns the key to press, or null. It is a new press, and lasts until the next choice. */
    protected String choose(Scene scene) {
        return null;
    }

    /** Presses a key as well as the one that {@link #choose} returns. */
    public void press(String key) {
        controls.press(key);
    }

    /** Puts a key down until {@link #release}, for games in which a long press differs. */
    public void hold(String key) {
        controls.hold(key);
    }

    /** Lets go of a key. */
    public void release(String key) {
        controls.release(key);
    }

    /** Clicks on a pixel. */
    public void click(int x, int y) {
        for (boolean down : new boolean[] {true, false}) {
            controls.inputs.add(Message.of("pointer").with("x", x).with("y", y).with("down", down));
        }
    }

    /** Types a line. */
    public void command(String text) {
        controls.inputs.add(Message.of("command").with("text", String.valueOf(text)));
    }

    /** Writes down a thought, which the replay's inspector shows at this tick. */
    public void note(Object text) {
        controls.notes.add(String.valueOf(text));
    }

    /** Outlines a box in red, which the replay's inspector shows at this tick. */
    public void mark(double x, double y, double w, double h) {
        mark(x, y, w, h, "red");
    }

    /** Outlines a box in a colour. */
    public void mark(double x, double y, double w, double h, String colour) {
        Message mark = new Message().with("x", (int) Math.rint(x)).with("y", (int) Math.rint(y));
        mark.with("w", (int) Math.rint(w)).with("h", (int) Math.rint(h));
        controls.marks.add(mark.with("colour", Colours.check(colour, null)));
    }
}
