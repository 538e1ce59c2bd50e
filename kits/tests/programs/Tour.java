import java.util.*;
import labcade.*;

/** A game that makes every call, as tour.py does. The option "mistake" makes it go wrong. */
public class Tour extends Game {
    static {
        System.out.println("printed before the game began");
    }

    Sprite hero;
    Sprite label;
    Timer timer;

    public Tour() {
        title = "A \"tour\" \u2603";
        help = "Every call.\nOnce.";
        keys = List.of("left", "fire");
        maxSeats = 2;
    }

    public void start() {
        String map = readFile(options.getOrDefault("map", "map.txt"));
        setTiles(map, 16, Map.of('#', "dot", '.', "Navy"));
        Tile home = findTiles('P').get(0);
        setTile(home.x, home.y, '.');
        hero = addSprite("runner/player", home.x, home.y, 16, 16);
        hero.seat = 0;
        hero.flip = true;
        hero.frame = 0;
        hero.colour = "#f008";
        addSprite("poster", 0, 0).visible = false;
        addSprite("poster.png", 0.5, -1);
        addSprite(options.getOrDefault("picture", "dot"), 0, 0);
        Sprite ball = addCircle("red", 0, 16, 8);
        ball.kind = "ball";
        ball.vx = 0.25;
        label = addText(7, 4, 4);
        label.align = "centre";
        label.facing = "up";
        label.state = "lit";
        label.frame = 2;
        timer = every(2, this::roll);
        after(7, timer::cancel);
    }

    void roll() {
        label.text = randomInt(-1000, 1000) + " " + randomChoice(List.of("a", "b", "c"));
    }

    public void onKey(String key, int seat) {
        say(key + " by " + seat + "\n\u00e9");
    }

    public void onClick(int x, int y, int seat) {
        addBox("lime", x, y, 4, 4);
        playSound("runner/coin");
    }

    public void onCommand(String text, int seat) {
        Map<String, Runnable> ends = Map.of("win", () -> win("Well done"), "lose", this::lose);
        if (text.equals("fault")) {
            hero.seat = 8;
            hero.vx = 1;
            return;
        }
        ends.getOrDefault(text, () -> end(1)).run();
    }

    public void update() {
        System.out.println("tick " + tick);
        hero.x -= isDown("left") ? 4 : 0;
        scores[seats - 1] += wasPressed("fire", seats - 1) ? 10 : 0;
        show("wall", hero.touchesTile('#'));
        show("under", tileAt(hero.x, hero.y), 0);
        show("half", tick / 2.0);
        for (Sprite ball : findAll("ball")) {
            if (ball.touches(hero)) {
                ball.remove();
            }
        }
        goWrong(options.getOrDefault("mistake", ""));
    }

    void goWrong(String mistake) {
        if (mistake.equals("exception")) {
            scores[0] = 1 / (tick - tick);
        } else if (mistake.equals("key")) {
            isDown("lfet");
        } else if (mistake.equals("colour")) {
            addBox("gren", 0, 0, 1, 1);
        } else if (mistake.equals("file")) {
            readFile("mpa.txt");
        } else if (mistake.equals("seat")) {
            isDown("left", 5);
        } else if (mistake.equals("number")) {
            addBox("red", Double.NaN, 0, 1, 1);
        } else if (mistake.equals("unlisted")) {
            isDown("up");
        } else if (mistake.equals("crowd")) {
            for (int i = 0; i < 1000; i++) {
                addBox("blue", 0, 0, 1, 1);
            }
        } else if (mistake.equals("heavy")) {
            for (int i = 0; i < 990; i++) {
                addSprite("runner/gem", -1 / 3.0, -1 / 3.0, 1 / 3.0, 1 / 3.0);
            }
        } else if (mistake.equals("runaway")) {
            addCircle("red", 0, 0, 1).vx = 3e9;
        } else if (mistake.equals("text")) {
            addText("t".repeat(1001), 0, 0);
        } else if (mistake.equals("line")) {
            say("s".repeat(1001));
        } else if (mistake.equals("value")) {
            show("v", "v".repeat(257));
        } else if (mistake.equals("values")) {
            for (int number = 0; number < 31; number++) {
                show("score " + number, 1);
            }
        } else if (mistake.equals("align")) {
            addText("?", 0, 0).align = "middle";
        } else if (mistake.equals("noise")) {
            for (int i = 0; i < 300; i++) {
                playSound("runner/jump");
            }
        } else if (mistake.equals("kinds")) {
            String kinds = "runner/player frogger/player POSTER.png dot.sprite balls wall";
            for (String kind : kinds.split(" ")) {
                say(findAll(kind).size());
            }
        } else if (mistake.equals("art")) {
            addSprite("runner/con", 0, 0);
            addSprite("postre", 0, 0);
            playSound("crumble");
        }
    }

    public static void main(String[] args) {
        run(Tour.class, args);
    }
}
