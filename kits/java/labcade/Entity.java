package labcade;

/** One thing in a scene. */
public final class Entity {
    /** A number that is its own for as long as it lasts. */
    public final int id;

    /** What it is. Each game's page lists its kinds. */
    public final String kind;

    /** Its left edge, in pixels. */
    public final int x;

    /** Its top edge, in pixels. */
    public final int y;

    /** Its width. */
    public final int w;

    /** Its height. */
    public final int h;

    /** The player that it belongs to, or -1. */
    public final int seat;

    /** The way that it faces, such as "left". */
    public final String facing;

    /** What it is doing, such as "walk". */
    public final String state;

    /** The frame of its animation. */
    public final int frame;

    /** Its own name, if it has one. */
    public final String name;

    /** The words that it shows. */
    public final String text;

    Entity(Message fields) {
        id = fields.integer("id", 0);
        kind = fields.text("kind").intern();
        x = fields.integer("x", 0);
        y = fields.integer("y", 0);
        w = fields.integer("w", 0);
        h = fields.integer("h", 0);
        seat = fields.integer("seat", -1);
        facing = fields.text("facing").intern();
        state = fields.text("state").intern();
        frame = fields.integer("frame", 0);
        name = fields.text("name");
        text = fields.text("text");
    }

    @Override
    public String toString() {
        return "<" + kind + " at (" + x + ", " + y + ")>";
    }
}
