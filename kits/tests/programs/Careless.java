import labcade.*;

/** A bot that stands still, and forgets that its player can die, as careless.py does. */
public class Careless extends Bot {
    public Careless() {
        pace = 30;
    }

    public String choose(Scene scene) {
        System.out.println(scene.findAll("runner/coin").size() + " coins");
        System.out.println(scene.me.x);
        return null;
    }

    public static void main(String[] args) {
        run(Careless.class, args);
    }
}
