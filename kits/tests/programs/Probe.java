import labcade.*;

/** A bot for all five games, as probe.py is. It shows in its notes what it sees. */
public class Probe extends Bot {
    public Probe() {
        pace = 2;
    }

    public String choose(Scene scene) {
        System.out.println("thinking");
        long kinds = scene.entities.stream().map(entity -> entity.kind).distinct().count();
        note((scene.me == null ? "nowhere" : "" + scene.me.x) + " among " + kinds + " kinds");
        mark(1.25, 2, 3, 4);
        if (scene.hud.containsKey("page")) {
            command("look");
            click(5, 6);
        } else if (scene.hud.containsKey("scroll")) {
            if (scene.tick < 4) {
                hold("jump");
            } else {
                release("jump");
            }
            press("fast");
        } else if (scene.hud.containsKey("typo")) {
            return "rihgt";
        } else {
            note(scene.number(scene.hud.containsKey("seats") ? "health" : "lives"));
            return "right";
        }
        return null;
    }

    public static void main(String[] args) {
        run(Probe.class, args);
    }
}
