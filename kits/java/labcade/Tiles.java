package labcade;

import java.util.ArrayList;
import java.util.List;

/** A map of square tiles, each one character. */
final class Tiles {
    final List<String> rows = new ArrayList<>();
    final int columns;
    final int cell;

    Tiles(List<String> rows, int cell) {
        columns = rows.stream().mapToInt(String::length).max().orElse(0);
        rows.forEach(row -> this.rows.add(row + " ".repeat(columns - row.length())));
        this.cell = cell;
    }

    char at(double x, double y) {
        return has(x, y) ? rows.get(index(y)).charAt(index(x)) : ' ';
    }

    void set(double x, double y, char tile) {
        if (has(x, y)) {
            char[] row = rows.get(index(y)).toCharArray();
            row[index(x)] = tile;
            rows.set(index(y), new String(row));
        }
    }

    List<Tile> find(char tile) {
        List<Tile> found = new ArrayList<>();
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < rows.get(row).length(); column++) {
                if (rows.get(row).charAt(column) == tile) {
                    found.add(new Tile(column * cell, row * cell));
                }
            }
        }
        return found;
    }

    /** Says whether a box overlaps a tile with this character. */
    boolean isUnder(char tile, double x, double y, double w, double h) {
        for (int row = Math.max(0, index(y)); row < rows.size() && row * cell < y + h; row++) {
            int column = rows.get(row).indexOf(tile, index(x));
            if (column >= 0 && column * cell < x + w) {
                return true;
            }
        }
        return false;
    }

    private boolean has(double x, double y) {
        return x >= 0 && y >= 0 && x < columns * cell && y < rows.size() * cell;
    }

    private int index(double pixel) {
        return (int) Math.floor(pixel / cell);
    }
}
