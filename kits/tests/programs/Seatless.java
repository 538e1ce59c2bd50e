import labcade.*;

public class Seatless extends Game {
    public void onKey(String key) {}

    public static void main(String[] args) {
        run(Seatless.class, args);
    }
}
