package demolition;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Bomb Guy or an enemy, by its letter in a map. */
final class Walker {
    private static final Random RANDOM = new Random();

    final char letter;
    int column;
    int row;
    Way facing = Way.DOWN;

    Walker(char letter, int column, int row) {
        this.letter = letter;
        this.column = column;
        this.row = row;
    }

    String picture(int frame) {
        String kind = letter == 'R' ? "red" : "yellow";
        String name = letter == 'P' ? "player/player" : kind + "_enemy/" + kind;
        return name + "_" + facing.name().toLowerCase(Locale.ROOT) + frame;
    }

    boolean canGo(Way way, Level level) {
        char tile = level.tile(column + way.across, row + way.down);
        return tile != 'W' && tile != 'B';
    }

    void go(Way way) {
        facing = way;
        column += way.across;
        row += way.down;
    }

    /** Takes an enemy's step. The free ways are listed clockwise from the one ahead. */
    void patrol(Level level) {
        List<Way> free = new ArrayList<>();
        Way way = facing;
        for (int turns = 0; turns < 4; turns++, way = way.clockwise()) {
            if (canGo(way, level)) {
                free.add(way);
            }
        }
        if (!free.isEmpty()) {
            boolean picks = letter == 'R' && free.get(0) != facing;
            go(free.get(picks ? RANDOM.nextInt(free.size()) : 0));
        }
    }
}
