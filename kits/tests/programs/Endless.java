import java.util.concurrent.locks.LockSupport;
import labcade.*;

public class Endless extends Game {
    public void start() {
        while (true) {
            LockSupport.park();
        }
    }

    public static void main(String[] args) {
        run(Endless.class, args);
    }
}
