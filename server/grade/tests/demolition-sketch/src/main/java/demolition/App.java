package demolition;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import processing.core.PApplet;
import processing.core.PImage;

/** Demolition Man as a student of the course would hand it in, with nothing wrong. */
public class App extends PApplet {
    private static final int CELL = 32;
    private static final int TOP = 64;
    private static final int RAISE = 16;

    private final Map<String, PImage> pictures = new HashMap<>();
    private final Set<Integer> held = new HashSet<>();
    private Game game;

    public static void main(String[] args) {
        PApplet.main("demolition.App");
    }

    @Override
    public void settings() {
        size(480, 480);
    }

    @Override
    public void setup() {
        frameRate(60);
        textSize(20);
        game = new Game(this, loadJSONObject("config.json"));
    }

    @Override
    public void keyPressed() {
        if (!held.add(keyCode) || game.isOver()) {
            return;
        }
        if (key == ' ') {
            game.dropBomb();
        }
        for (Way way : Way.values()) {
            if (keyCode == way.keyCode) {
                game.walk(way);
            }
        }
    }

    @Override
    public void keyReleased() {
        held.remove(keyCode);
    }

    @Override
    public void draw() {
        if (!game.isOver()) {
            game.tick();
        }
        background(239, 129, 0);
        fill(0);
        if (game.hasWon) {
            announce("YOU WIN");
        } else if (game.lives == 0) {
            announce("GAME OVER");
        } else if (game.isOutOfTime()) {
            announce("GAME OVER");
        } else {
            drawBand();
            drawLevel(game.level);
        }
    }

    private void announce(String words) {
        textAlign(CENTER, CENTER);
        text(words, width / 2f, height / 2f);
    }

    private void drawBand() {
        image(picture("icons/player"), 128, 16);
        text(game.lives, 168, 40);
        image(picture("icons/clock"), 256, 16);
        text(game.secondsLeft(), 296, 40);
    }

    private void drawLevel(Level level) {
        for (int row = 0; row < level.tiles.length; row++) {
            for (int column = 0; column < level.tiles[row].length; column++) {
                drawOnCell(tilePicture(level.tiles[row][column]), column, row, 0);
            }
        }
        for (Bomb bomb : level.bombs) {
            if (bomb.flames.isEmpty()) {
                drawOnCell("bomb/bomb" + (bomb.frame() + 1), bomb.column, bomb.row, 0);
            }
            for (Bomb.Flame flame : bomb.flames) {
                drawOnCell("explosion/" + flame.picture, flame.column, flame.row, 0);
            }
        }
        int frame = level.age / 12 % 4 + 1;
        for (Walker enemy : level.enemies) {
            drawOnCell(enemy.picture(frame), enemy.column, enemy.row, RAISE);
        }
        drawOnCell(level.player.picture(frame), level.player.column, level.player.row, RAISE);
    }

    private static String tilePicture(char tile) {
        switch (tile) {
            case 'W':
                return "wall/solid";
            case 'B':
                return "broken/broken";
            case 'G':
                return "goal/goal";
            default:
                return "empty/empty";
        }
    }

    private void drawOnCell(String name, int column, int row, int raise) {
        image(picture(name), column * CELL, TOP + row * CELL - raise);
    }

    private PImage picture(String name) {
        return pictures.computeIfAbsent(name, it -> loadImage("src/main/resources/" + it + ".png"));
    }
}
