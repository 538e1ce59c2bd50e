import java.util.*;
import labcade.*;

public class Main extends Game {
    Sprite hero;

    public Main() {
        title = "MyGame";
    }

    public void start() {
        hero = addSprite("runner/player", 300, 400);
    }

    public void update() {
        if (isDown("left")) { hero.x -= 4; }
        if (isDown("right")) { hero.x += 4; }
    }

    public static void main(String[] args) {
        run(Main.class, args);
    }
}
