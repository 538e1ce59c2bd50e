package labcade.processing;

import java.util.PriorityQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** The virtual clock. Timers and sleeping threads take turns with the frames, in order of time. */
final class Clock {
    /** Runs begin at 12:00:10 UTC on 1 January 2024, since no sketch may rely on a whole minute. */
    private static final long START_MILLIS = 1_704_110_410_000L;
    /** A sketch that reads the clock this often is waiting for it, so the clock must move. */
    private static final int MAX_READS_AT_ONE_TIME = 20_000;
    /** A thread that runs this long without sleeping is left to run beside the frames. */
    private static final long MAX_TURN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long POLL_NANOS = 20_000;

    private final Thread drawing = Thread.currentThread();
    private final PriorityQueue<Alarm> alarms = new PriorityQueue<>();
    private volatile long nanos;
    private volatile boolean stopped;
    private long scheduled;
    private int reads;

    long nanos() {
        return nanos;
    }

    /** Returns the time for the sketch. */
    long read() {
        if (Thread.currentThread() != drawing) {
            if (++reads > MAX_READS_AT_ONE_TIME) {
                reads = 0;
                sleep(TimeUnit.MILLISECONDS.toNanos(10));
            }
        } else if (++reads > MAX_READS_AT_ONE_TIME) {
            runUntil(nanos + TimeUnit.MILLISECONDS.toNanos(1));
        }
        return nanos;
    }

    long epochMillis() {
        return START_MILLIS + TimeUnit.NANOSECONDS.toMillis(read());
    }

    synchronized void schedule(long delayNanos, Runnable action) {
        long delay = Math.max(0, Math.min(delayNanos, Long.MAX_VALUE / 4));
        alarms.add(new Alarm(nanos + delay, scheduled++, action));
    }

    void runUntil(long time) {
        for (Alarm alarm = due(time); alarm != null; alarm = due(time)) {
            nanos = Math.max(nanos, alarm.time);
            alarm.action.run();
        }
        nanos = Math.max(nanos, time);
        reads = 0;
    }

    void sleep(long duration) {
        if (Thread.currentThread() == drawing) {
            runUntil(nanos + Math.min(duration, Long.MAX_VALUE / 4));
            return;
        }
        Sleeper sleeper = new Sleeper();
        schedule(Math.max(duration, 1), sleeper);
        sleeper.alarm.acquireUninterruptibly();
        sleeper.awake.set(true);
        if (stopped) {
            throw new Exit(0);
        }
    }

    /** Ends the threads that are asleep. */
    void stop() {
        stopped = true;
        for (Alarm alarm = due(Long.MAX_VALUE); alarm != null; alarm = due(Long.MAX_VALUE)) {
            if (alarm.action instanceof Sleeper) {
                alarm.action.run();
            }
        }
    }

    /** Waits until a thread has ended, or is asleep or waiting. */
    static void giveTurn(Thread thread) {
        long began = System.nanoTime();
        while (thread.getState() == Thread.State.RUNNABLE
                && System.nanoTime() - began < MAX_TURN_NANOS) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private synchronized Alarm due(long time) {
        return !alarms.isEmpty() && alarms.peek().time <= time ? alarms.poll() : null;
    }

    private static final class Sleeper implements Runnable {
        final Thread thread = Thread.currentThread();
        final Semaphore alarm = new Semaphore(0);
        final AtomicBoolean awake = new AtomicBoolean();

        @Override
        public void run() {
            alarm.release();
            while (!awake.get()) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            giveTurn(thread);
        }
    }

    private static final class Alarm implements Comparable<Alarm> {
        final long time;
        final long order;
        final Runnable action;

        Alarm(long time, long order, Runnable action) {
            this.time = time;
            this.order = order;
            this.action = action;
        }

        @Override
        public int compareTo(Alarm other) {
            int byTime = Long.compare(time, other.time);
            return byTime != 0 ? byTime : Long.compare(order, other.order);
        }
    }
}
