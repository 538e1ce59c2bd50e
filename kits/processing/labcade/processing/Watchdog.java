package labcade.processing;

import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends the process when a frame never finishes. It counts the CPU time of the sketch's thread, so
 * that a busy machine gives the same verdict as an idle one.
 */
final class Watchdog implements Runnable {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    /** A thread that is found waiting this many times in a row, five seconds, is deadlocked. */
    private static final int MAX_WAITING_POLLS = 25;

    private final Thread watched = Thread.currentThread();
    private final Output output;
    private volatile long frame;
    private volatile long limitSeconds;

    Watchdog(Output output) {
        this.output = output;
        Thread thread = new Thread(this, "watchdog");
        thread.setDaemon(true);
        thread.start();
    }

    void watch(long cpuSeconds) {
        frame++;
        limitSeconds = cpuSeconds;
    }

    void rest() {
        limitSeconds = 0;
    }

    @Override
    public void run() {
        while (true) {
            long slow = frame;
            if (outlastsPoll(slow)) {
                follow(slow);
            }
        }
    }

    private boolean outlastsPoll(long number) {
        LockSupport.parkNanos(POLL_NANOS);
        return limitSeconds > 0 && frame == number;
    }

    private void follow(long number) {
        long limit = TimeUnit.SECONDS.toNanos(limitSeconds);
        long began = cpuNanos();
        int waiting = 0;
        while (outlastsPoll(number)) {
            waiting = watched.getState() == Thread.State.RUNNABLE ? 0 : waiting + 1;
            if (cpuNanos() - began > limit) {
                stop("a frame never finished, as if in an endless loop");
            } else if (waiting > MAX_WAITING_POLLS) {
                stop("a frame never finished, as the sketch is waiting for something");
            }
        }
    }

    // Thread.threadId(), which replaces getId(), needs Java 19.
    @SuppressWarnings("deprecation")
    private long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(watched.getId());
    }

    private void stop(String message) {
        output.send(Crash.report(message, watched.getStackTrace(), false));
        Runtime.getRuntime().halt(1);
    }
}
