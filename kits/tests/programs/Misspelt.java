import java.util.List;
import labcade.*;

public class Misspelt extends Game {
    int maxSeats = 2;

    public void start() {
        keys = List.of("a");
        updates();
    }

    public void updat() {}

    public void keyPressed(String key, int seat) {}

    /** This is near a hook's name too, but the game uses it. */
    void updates() {}

    public static void main(String[] args) {
        run(Misspelt.class, args);
    }
}
