import labcade.*;

public class First extends Game {
    Sprite hero;

    public void start() {
        hero = addSprite("runner/player", 300, 220);
    }

    public void update() {
        if (isDown("left")) {
            hero.x -= 4;
        }
        if (isDown("right")) {
            hero.x += 4;
        }
    }

    public static void main(String[] args) {
        run(First.class, args);
    }
}
