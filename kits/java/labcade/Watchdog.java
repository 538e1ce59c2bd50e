package labcade;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tells the author where a tick is stuck, since a loop that never ends is otherwise silent. */
final class Watchdog {
    private static final int SECONDS = 4;
    private static final int IDLE = -1;
    private static final String ADVICE =
            "One tick has been running for seconds. Unless that is a breakpoint, a loop here never"
                    + " ends, and you must stop the program. Labcade calls update again and again"
                    + " for you.";

    private final Thread watched = Thread.currentThread();
    /** Sleeps are counted, and not the clock, so a debugger that stops every thread is no hang. */
    private final AtomicInteger seconds = new AtomicInteger(IDLE);

    /** Starts to watch the thread that calls it. */
    Watchdog() {
        Thread thread = new Thread(this::watch, "labcade watchdog");
        thread.setDaemon(true);
        thread.start();
    }

    <T> T time(Supplier<T> work) {
        seconds.set(0);
        try {
            return work.get();
        } finally {
            seconds.set(IDLE);
        }
    }

    private void watch() {
        while (true) {
            LockSupport.parkNanos(1_000_000_000);
            if (seconds.getAndUpdate(it -> it == IDLE ? IDLE : it + 1) == SECONDS) {
                Stream.of(watched.getStackTrace())
                        .filter(frame -> Place.isAuthors(frame.getClassName()))
                        .findFirst()
                        .ifPresent(frame -> Reports.warn(ADVICE, Place.of(frame)));
            }
        }
    }
}
