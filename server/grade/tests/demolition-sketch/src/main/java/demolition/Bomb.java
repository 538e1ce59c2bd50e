package demolition;

import java.util.ArrayList;
import java.util.List;

/** A bomb, and then its fire. */
final class Bomb {
    private static final int FUSE = 120;
    private static final int BURN = 30;
    private static final int REACH = 2;

    final int column;
    final int row;
    final List<Flame> flames = new ArrayList<>();
    private int age = -1;

    Bomb(int column, int row) {
        this.column = column;
        this.row = row;
    }

    int frame() {
        return age * 8 / FUSE;
    }

    boolean isSpent() {
        return age >= FUSE + BURN;
    }

    void tick(Level level) {
        if (++age == FUSE) {
            flames.add(new Flame("centre", column, row));
            for (Way way : Way.values()) {
                spread(way, level);
            }
        }
    }

    private void spread(Way way, Level level) {
        for (int distance = 1; distance <= REACH; distance++) {
            int x = column + way.across * distance;
            int y = row + way.down * distance;
            if (level.tile(x, y) == 'W') {
                return;
            }
            flames.add(new Flame(way.down == 0 ? "horizontal" : "vertical", x, y));
            if (level.tile(x, y) == 'B') {
                level.tiles[y][x] = ' ';
                break;
            }
        }
    }

    static final class Flame {
        final String picture;
        final int column;
        final int row;

        Flame(String picture, int column, int row) {
            this.picture = picture;
            this.column = column;
            this.row = row;
        }
    }
}
