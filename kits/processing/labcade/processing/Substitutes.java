package labcade.processing;

import java.io.FileNotFoundException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** The classes that a sketch creates and extends in place of their superclasses. */
@SuppressWarnings({"serial", "this-escape"})
public final class Substitutes {
    private Substitutes() {}

    private static String resolve(String path) {
        return Session.current.folder.resolve(path);
    }

    public static class Random extends java.util.Random {
        public Random() {
            super(Session.current.random.nextLong());
        }

        public Random(long seed) {
            super(seed);
        }
    }

    public static class SecureRandom extends java.security.SecureRandom {
        private final Random source = new Random();

        public SecureRandom() {}

        @Override
        public void nextBytes(byte[] bytes) {
            source.nextBytes(bytes);
        }
    }

    public static class Date extends java.util.Date {
        public Date() {
            super(Session.current.clock.epochMillis());
        }

        public Date(long millis) {
            super(millis);
        }
    }

    public static class Thread extends java.lang.Thread {
        public Thread() {}

        public Thread(String name) {
            super(name);
        }

        public Thread(Runnable action) {
            super(action);
        }

        public Thread(Runnable action, String name) {
            super(action, name);
        }

        public static void sleep(long millis) {
            Calls.Thread.sleep(millis);
        }

        @Override
        public void start() {
            setUncaughtExceptionHandler(
                    (thread, thrown) -> {
                        if (!(thrown instanceof Exit)) {
                            thrown.printStackTrace();
                        }
                    });
            super.start();
            Clock.giveTurn(this);
        }
    }

    public abstract static class TimerTask extends java.util.TimerTask {
        private volatile boolean isCancelled;

        public TimerTask() {}

        @Override
        public boolean cancel() {
            boolean wasLive = !isCancelled;
            isCancelled = true;
            return wasLive;
        }
    }

    public static class Timer extends java.util.Timer {
        private final Clock clock = Session.current.clock;
        private volatile boolean isCancelled;

        public Timer() {
            // The real timer's thread is of no use.
            super(true);
            super.cancel();
        }

        public Timer(boolean isDaemon) {
            this();
        }

        public Timer(String name) {
            this();
        }

        public Timer(String name, boolean isDaemon) {
            this();
        }

        @Override
        public void schedule(java.util.TimerTask task, long delay) {
            schedule(task, delay, 0);
        }

        @Override
        public void schedule(java.util.TimerTask task, long delay, long period) {
            clock.schedule(TimeUnit.MILLISECONDS.toNanos(delay), () -> fire(task, period));
        }

        @Override
        public void schedule(java.util.TimerTask task, java.util.Date time) {
            schedule(task, time, 0);
        }

        @Override
        public void schedule(java.util.TimerTask task, java.util.Date time, long period) {
            schedule(task, time.getTime() - clock.epochMillis(), period);
        }

        @Override
        public void scheduleAtFixedRate(java.util.TimerTask task, long delay, long period) {
            schedule(task, delay, period);
        }

        @Override
        public void scheduleAtFixedRate(
                java.util.TimerTask task, java.util.Date time, long period) {
            schedule(task, time, period);
        }

        @Override
        public void cancel() {
            isCancelled = true;
        }

        private void fire(java.util.TimerTask task, long period) {
            if (isCancelled || task instanceof TimerTask && ((TimerTask) task).isCancelled) {
                return;
            }
            try {
                task.run();
            } catch (RuntimeException thrown) {
                // This ends a real timer's thread, and the sketch carries on without it.
                thrown.printStackTrace();
                cancel();
            }
            if (period > 0) {
                schedule(task, period, period);
            }
        }
    }

    public static class File extends java.io.File {
        public File(String path) {
            super(resolve(path));
        }

        public File(String parent, String child) {
            this(new java.io.File(parent, child).getPath());
        }

        public File(java.io.File parent, String child) {
            this(new java.io.File(parent, child).getPath());
        }

        /** Sorts the names, as Windows does. Sketches rely on it for their animations. */
        @Override
        public String[] list() {
            String[] names = super.list();
            if (names != null) {
                Arrays.sort(names, String.CASE_INSENSITIVE_ORDER);
            }
            return names;
        }

        @Override
        public java.io.File[] listFiles() {
            String[] names = list();
            if (names == null) {
                return null;
            }
            return Arrays.stream(names).map(it -> new File(this, it)).toArray(java.io.File[]::new);
        }
    }

    public static class FileReader extends java.io.FileReader {
        public FileReader(String path) throws FileNotFoundException {
            super(resolve(path));
        }

        public FileReader(java.io.File file) throws FileNotFoundException {
            super(file);
        }
    }

    public static class FileInputStream extends java.io.FileInputStream {
        public FileInputStream(String path) throws FileNotFoundException {
            super(resolve(path));
        }

        public FileInputStream(java.io.File file) throws FileNotFoundException {
            super(file);
        }
    }
}
