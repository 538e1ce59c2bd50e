import java.util.*;
import labcade.*;

public class Snake extends Game {
    static final int CELL = 32;
    static final int PERIOD = 10; // The snakes move once in this many ticks.
    static final Map<String, Integer> DX = Map.of("up", 0, "down", 0, "left", -1, "right", 1);
    static final Map<String, Integer> DY = Map.of("up", -1, "down", 1, "left", 0, "right", 0);
    static final Map<String, String> OPPOSITE =
            Map.of("up", "down", "down", "up", "left", "right", "right", "left");
    static final String[] COLOURS = {"#92ccff", "#f58a24", "#2bb5ad", "#ffa8c8"};

    Sprite food;
    List<Sprite> heads = new ArrayList<>();
    String[] going = {"right", "right", "right", "right"};
    String[] turning = going.clone();

    public Snake() {
        help = "Eat to grow. Keep off the walls and the snakes. The last one alive wins.";
        keys = List.of("up", "down", "left", "right");
        maxSeats = 4;
    }

    public void start() {
        String wall = "#".repeat(21) + "\n";
        String row = "#" + ".".repeat(19) + "#\n";
        setTiles(wall + row.repeat(13) + wall, CELL, Map.of('#', "demolition/wall"));
        food = addCircle("red", 8 * CELL, 3 * CELL, CELL);
        food.kind = "food";
        for (int seat = 0; seat < seats; seat++) {
            Sprite head = addBox(COLOURS[seat], 3 * CELL, (3 + 3 * seat) * CELL, CELL, CELL);
            head.kind = "head";
            head.seat = seat;
            heads.add(head);
        }
    }

    public void onKey(String key, int seat) {
        if (!key.equals(OPPOSITE.get(going[seat]))) {
            turning[seat] = key;
        }
    }

    public void update() {
        if (tick % PERIOD != 0) {
            return;
        }
        for (Sprite head : heads) {
            move(head.seat, head);
        }
        List<Sprite> parts = findAll("head");
        parts.addAll(findAll("body"));
        for (Sprite head : List.copyOf(heads)) {
            if (head.touchesTile('#') || parts.stream().anyMatch(head::touches)) {
                heads.remove(head);
                after(1, head::remove);
            }
        }
        if (seats == 1 && heads.isEmpty()) {
            lose("You crashed");
        } else if (seats > 1 && heads.size() == 1) {
            end(heads.get(0).seat);
        } else if (heads.isEmpty()) {
            end();
        }
    }

    void move(int seat, Sprite head) {
        // The head leaves a trail, which lasts longer the more it has eaten.
        Sprite body = addCircle(COLOURS[seat], head.x, head.y, CELL);
        body.kind = "body";
        after((2 + scores[seat] / 10) * PERIOD, body::remove);
        going[seat] = turning[seat];
        head.x += DX.get(going[seat]) * CELL;
        head.y += DY.get(going[seat]) * CELL;
        if (head.touches(food)) {
            scores[seat] += 10;
            playSound("runner/coin");
            Tile tile = randomChoice(findTiles('.'));
            food.x = tile.x;
            food.y = tile.y;
        }
    }

    public static void main(String[] args) {
        run(Snake.class, args);
    }
}
