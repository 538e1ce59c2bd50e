package labcade.processing;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** Runs a sketch's timed tasks between its frames, by the virtual clock. */
final class Scheduler extends AbstractExecutorService implements ScheduledExecutorService {
    private final Clock clock = Session.current.clock;
    private volatile boolean isShutdown;

    @Override
    public void execute(Runnable action) {
        action.run();
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable action, long delay, TimeUnit unit) {
        return schedule(Executors.callable(action), delay, unit);
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> action, long delay, TimeUnit unit) {
        return new Task<>(action, 0).after(unit.toNanos(delay));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(
            Runnable action, long delay, long period, TimeUnit unit) {
        long nanos = unit.toNanos(period);
        return new Task<>(Executors.callable(action), nanos).after(unit.toNanos(delay));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(
            Runnable action, long delay, long period, TimeUnit unit) {
        return scheduleAtFixedRate(action, delay, period, unit);
    }

    @Override
    public void shutdown() {
        isShutdown = true;
    }

    @Override
    public List<Runnable> shutdownNow() {
        shutdown();
        return Collections.emptyList();
    }

    @Override
    public boolean isShutdown() {
        return isShutdown;
    }

    @Override
    public boolean isTerminated() {
        return isShutdown;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return isShutdown;
    }

    private final class Task<V> extends FutureTask<V> implements ScheduledFuture<V> {
        private final long period;
        private long due;

        Task(Callable<V> action, long period) {
            super(action);
            this.period = period;
        }

        Task<V> after(long delay) {
            due = clock.nanos() + delay;
            clock.schedule(delay, this);
            return this;
        }

        @Override
        public void run() {
            if (period <= 0) {
                super.run();
            } else if (!isShutdown && runAndReset()) {
                after(period);
            }
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(due - clock.nanos(), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            TimeUnit unit = TimeUnit.NANOSECONDS;
            return Long.compare(getDelay(unit), other.getDelay(unit));
        }
    }
}
