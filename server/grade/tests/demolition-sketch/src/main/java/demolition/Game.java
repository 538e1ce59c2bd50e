package demolition;

import processing.core.PApplet;
import processing.data.JSONArray;
import processing.data.JSONObject;

/** The lives, the clock and the order of the levels. */
final class Game {
    private static final int SECOND = 60;

    Level level;
    int lives;
    boolean hasWon;

    private final PApplet files;
    private final JSONArray levels;
    private int index;
    private int ticksLeft;

    Game(PApplet files, JSONObject config) {
        this.files = files;
        levels = config.getJSONArray("levels");
        lives = config.getInt("lives");
        startLevel();
    }

    private void startLevel() {
        JSONObject entry = levels.getJSONObject(index);
        level = new Level(files.loadStrings(entry.getString("path")));
        ticksLeft = entry.getInt("time") * SECOND;
    }

    int secondsLeft() {
        return (ticksLeft + SECOND - 1) / SECOND;
    }

    boolean isOutOfTime() {
        return ticksLeft <= 0;
    }

    boolean isOver() {
        return hasWon || lives == 0 || isOutOfTime();
    }

    void dropBomb() {
        level.bombs.add(new Bomb(level.player.column, level.player.row));
    }

    void walk(Way way) {
        Walker player = level.player;
        if (player.canGo(way, level)) {
            player.go(way);
        }
        if (isHit()) {
            loseLife();
        } else if (level.tile(player.column, player.row) == 'G') {
            finishLevel();
        }
    }

    void tick() {
        level.tick();
        ticksLeft--;
        if (isHit()) {
            loseLife();
        }
    }

    private boolean isHit() {
        return level.meetsEnemy(level.player) || level.isInFire(level.player);
    }

    private void loseLife() {
        lives--;
        startLevel();
    }

    private void finishLevel() {
        if (index + 1 == levels.size()) {
            hasWon = true;
        } else {
            index++;
            startLevel();
        }
    }
}
