import java.util.List;
import labcade.*;

/** A bot for Snake. Run Snake, and give this the link that it prints. */
public class Seeker extends Bot {
    static final String[] KEYS = {"up", "down", "left", "right"};
    static final int[] DX = {0, 0, -1, 1};
    static final int[] DY = {-1, 1, 0, 0};

    public String choose(Scene scene) {
        Entity head = scene.me;
        Entity food = scene.find("food");
        if (head == null || food == null) {
            return null;
        }
        List<Entity> snakes = scene.findAll("head");
        snakes.addAll(scene.findAll("body"));
        String best = null;
        int least = Integer.MAX_VALUE;
        for (int way = 0; way < KEYS.length; way++) {
            int x = head.x + DX[way] * scene.cell;
            int y = head.y + DY[way] * scene.cell;
            int distance = Math.abs(food.x - x) + Math.abs(food.y - y);
            boolean isTaken = snakes.stream().anyMatch(part -> part.x == x && part.y == y);
            if (scene.tileAt(x, y) == '#' || isTaken) {
                mark(x, y, scene.cell, scene.cell, "red");
            } else if (distance < least) {
                least = distance;
                best = KEYS[way];
            }
        }
        int steps = least / scene.cell;
        note(best == null ? "trapped" : best + " is " + steps + " steps from the food");
        return best;
    }

    public static void main(String[] args) {
        run(Seeker.class, args);
    }
}
