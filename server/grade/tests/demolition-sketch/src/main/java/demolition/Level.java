package demolition;

import java.util.ArrayList;
import java.util.List;

/** One try at a level. */
final class Level {
    private static final int ENEMY_PERIOD = 60;

    final char[][] tiles;
    final List<Walker> enemies = new ArrayList<>();
    final List<Bomb> bombs = new ArrayList<>();
    Walker player;
    int age;

    Level(String[] rows) {
        tiles = new char[rows.length][];
        for (int row = 0; row < rows.length; row++) {
            tiles[row] = rows[row].toCharArray();
            for (int column = 0; column < tiles[row].length; column++) {
                char letter = tiles[row][column];
                if (letter == 'P') {
                    player = new Walker(letter, column, row);
                } else if (letter == 'R' || letter == 'Y') {
                    enemies.add(new Walker(letter, column, row));
                }
            }
        }
    }

    char tile(int column, int row) {
        boolean hasRow = row >= 0 && row < tiles.length;
        return hasRow && column >= 0 && column < tiles[row].length ? tiles[row][column] : 'W';
    }

    void tick() {
        if (++age % ENEMY_PERIOD == 0) {
            enemies.forEach(enemy -> enemy.patrol(this));
        }
        bombs.forEach(bomb -> bomb.tick(this));
        bombs.removeIf(Bomb::isSpent);
        enemies.removeIf(this::isInFire);
    }

    boolean isInFire(Walker walker) {
        return bombs.stream()
                .flatMap(bomb -> bomb.flames.stream())
                .anyMatch(flame -> flame.column == walker.column && flame.row == walker.row);
    }

    boolean meetsEnemy(Walker walker) {
        return enemies.stream().anyMatch(it -> it.column == walker.column && it.row == walker.row);
    }
}
