import java.util.*;
import labcade.*;

public class MyBot extends Bot {
    public MyBot() {
        game = "demolition";
        pace = 10;
    }

    public String choose(Scene scene) {
        Entity me = scene.me;
        if (me != null && scene.tileAt(me.x + scene.cell, me.y) == ' ') {
            return "right";
        }
        return "down";
    }

    public static void main(String[] args) {
        run(MyBot.class, args);
    }
}
