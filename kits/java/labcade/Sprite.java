package labcade;

import java.util.List;

/**
 * A picture, a shape or some text. {@link Game#addSprite} and its like make one. Change its fields,
 * and the players see the change.
 */
public final class Sprite {
    private static final List<String> ALIGNS = List.of("left", "centre", "center", "right");

    /** Its left edge, in pixels from the left. */
    public double x;

    /** Its top edge, in pixels from the top. */
    public double y;

    /** Its width. */
    public double w;

    /** Its height. */
    public double h;

    /** How far it moves to the right by itself on each tick. */
    public double vx;

    /** How far it moves down by itself on each tick. */
    public double vy;

    /** What it is, to {@link Game#findAll}, to bots and to checklists. */
    public String kind;

    /** The player that it belongs to, or -1. */
    public int seat = -1;

    /** The way that it faces, for bots and checklists: "up", "down", "left" or "right". */
    public String facing = "";

    /** What it is doing, such as "walk", for bots and checklists. */
    public String state = "";

    /** The name of its picture. */
    public String picture;

    /** The colour of a shape or of text, or a tint for a picture. */
    public String colour;

    /** The words that a text shows. */
    public String text;

    /** Whether x is a text's "left", "centre" or "right". */
    public String align = "left";

    /** The frame of its picture to show. With -1, the picture animates by itself. */
    public int frame = -1;

    /** Whether its picture is mirrored. */
    public boolean flip;

    /** Whether it is shown. It can be touched either way. */
    public boolean visible = true;

    String shape = "rect";
    final Place place = Place.of(Place.caller());
    private final World world;
    private final int id;

    Sprite(World world, String kind, double x, double y, double w, double h) {
        this.world = world;
        this.kind = kind;
        this.x = x;
        this.y = y;
        this.w = w;
        this.h = h;
        id = world.add(this);
    }

    /** Says whether the two sprites' boxes overlap. Sharing an edge is not enough. */
    public boolean touches(Sprite other) {
        if (other == null) {
            throw new Mistake("touches needs a sprite, and was given null.");
        }
        return this != other
                && x < other.x + other.w
                && other.x < x + w
                && y < other.y + other.h
                && other.y < y + h
                && world.sprites.containsKey(id)
                && world.sprites.containsKey(other.id);
    }

    /** Says whether it overlaps a tile with this character. */
    public boolean touchesTile(char tile) {
        return world.tiles.isUnder(tile, x, y, w, h);
    }

    /** Takes it out of the game. It then touches no sprite. */
    public void remove() {
        world.sprites.remove(id);
    }

    @Override
    public String toString() {
        return "<" + kind + " at (" + Json.write(x) + ", " + Json.write(y) + ")>";
    }

    void move() {
        x += number("vx", vx);
        y += number("vy", vy);
    }

    Message entity() {
        if (text != null) {
            w = h * text.codePointCount(0, text.length());
        }
        Message entity = new Message().with("id", id).with("kind", String.valueOf(kind));
        entity.with("x", pixels("x", x)).with("y", pixels("y", y));
        entity.with("w", pixels("w", w)).with("h", pixels("h", h));
        entity.with("seat", seat < 0 ? null : seat).with("frame", frame < 0 ? null : frame);
        entity.with("facing", "".equals(facing) ? null : facing);
        entity.with("state", "".equals(state) ? null : state);
        String paint = colour == null ? null : Colours.check(colour, place);
        if (text != null) {
            entity.with("text", text).with("colour", paint == null ? "white" : paint);
            entity.with("align", align);
        } else if (picture == null) {
            entity.with("shape", shape).with("colour", paint == null ? "white" : paint);
        } else if (world.art.picture(picture, place).name != null) {
            entity.with("sprite", world.art.picture(picture, place).name).with("tint", paint);
            entity.with("flip", flip ? true : null);
        }
        checkWords();
        return entity;
    }

    private void checkWords() {
        Limits.checkLength("The kind of the sprite made here", kind, Limits.WORD, place);
        Limits.checkLength("The state of the sprite made here", state, Limits.WORD, place);
        Limits.checkLength("The text of the sprite made here", text, Limits.LINE, place);
        if (text != null && align != null && !ALIGNS.contains(align)) {
            String what = "The align of the text made here is \"" + align + "\".";
            throw new Mistake(what + " Write \"left\", \"centre\" or \"right\".", place);
        }
    }

    private double pixels(String name, double value) {
        if (Math.abs(number(name, value)) > Limits.PIXELS) {
            String what = "The " + name + " of the " + kind + " made here";
            String question = "Does its speed or its size keep growing?";
            throw new Mistake(what + " has passed two billion pixels. " + question, place);
        }
        return value;
    }

    private double number(String name, double value) {
        if (!Double.isFinite(value)) {
            String what = "The " + name + " of the " + kind + " made here is " + value;
            throw new Mistake(what + ", not a number.", place);
        }
        return value;
    }
}
