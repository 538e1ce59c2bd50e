import java.util.List;
import labcade.*;

public class Misspelt extends Game {
    int maxSeats = 2;

    public void start() {
        keys = List.of("a");
        updates();
    }

    public void updat() {}

    public void Misspelt() {}

    /** This is what a constructor becomes when its class is renamed. */
    public void Main() {}

    /** This is right, though it is near "onTick", which would mean "update". */
    public void onClick(int x, int y, int seat) {}

    public void keyPressed(String key, int seat) {}

    /** This is near a hook's name too, but the game uses it. */
    void updates() {}

    public static void main(String[] args) {
        run(Misspelt.class, args);
    }
}
