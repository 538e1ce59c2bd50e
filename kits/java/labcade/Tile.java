package labcade;

/** The top left corner of a tile, in pixels. */
public final class Tile {
    /** Its left edge. */
    public final int x;

    /** Its top edge. */
    public final int y;

    /** Names a corner. Two with the same place are equal, so they can go in a set. */
    public Tile(int x, int y) {
        this.x = x;
        this.y = y;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Tile && ((Tile) other).x == x && ((Tile) other).y == y;
    }

    @Override
    public int hashCode() {
        return x * 65_599 + y;
    }

    @Override
    public String toString() {
        return "(" + x + ", " + y + ")";
    }
}
