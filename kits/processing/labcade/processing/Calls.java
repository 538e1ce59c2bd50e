package labcade.processing;

import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;

/**
 * The methods that a sketch calls in place of Java's own. Each class has the name of the one that
 * it stands in for. An instance method takes its receiver first.
 */
public final class Calls {
    private Calls() {}

    public static final class System {
        private System() {}

        public static long currentTimeMillis() {
            return Session.current.clock.epochMillis();
        }

        public static long nanoTime() {
            return Session.current.clock.read();
        }

        public static void exit(int status) {
            throw new Exit(status);
        }
    }

    public static final class Thread {
        private Thread() {}

        public static void sleep(long millis) {
            TimeUnit.sleep(java.util.concurrent.TimeUnit.MILLISECONDS, millis);
        }
    }

    public static final class TimeUnit {
        private TimeUnit() {}

        public static void sleep(java.util.concurrent.TimeUnit unit, long duration) {
            Session.current.clock.sleep(unit.toNanos(duration));
        }
    }

    public static final class Instant {
        private Instant() {}

        public static java.time.Instant now() {
            return java.time.Instant.ofEpochMilli(System.currentTimeMillis());
        }
    }

    public static final class LocalDateTime {
        private LocalDateTime() {}

        public static java.time.LocalDateTime now() {
            return java.time.LocalDateTime.ofInstant(Instant.now(), ZoneOffset.UTC);
        }
    }

    public static final class LocalTime {
        private LocalTime() {}

        public static java.time.LocalTime now() {
            return LocalDateTime.now().toLocalTime();
        }
    }

    public static final class Calendar {
        private Calendar() {}

        public static java.util.Calendar getInstance() {
            java.util.Calendar calendar = java.util.Calendar.getInstance();
            calendar.setTimeInMillis(System.currentTimeMillis());
            return calendar;
        }
    }

    public static final class Executors {
        private Executors() {}

        public static ScheduledExecutorService newScheduledThreadPool(int threads) {
            return new Scheduler();
        }

        public static ScheduledExecutorService newSingleThreadScheduledExecutor() {
            return new Scheduler();
        }
    }

    public static final class Math {
        private Math() {}

        public static double random() {
            return Session.current.random.nextDouble();
        }
    }

    public static final class Collections {
        private Collections() {}

        public static void shuffle(List<?> list) {
            java.util.Collections.shuffle(list, Session.current.random);
        }
    }

    public static final class ThreadLocalRandom {
        private ThreadLocalRandom() {}

        public static int nextInt(java.util.concurrent.ThreadLocalRandom unused, int bound) {
            return Session.current.random.nextInt(bound);
        }

        public static int nextInt(
                java.util.concurrent.ThreadLocalRandom unused, int least, int bound) {
            return least + Session.current.random.nextInt(bound - least);
        }

        public static double nextDouble(java.util.concurrent.ThreadLocalRandom unused) {
            return Session.current.random.nextDouble();
        }

        public static boolean nextBoolean(java.util.concurrent.ThreadLocalRandom unused) {
            return Session.current.random.nextBoolean();
        }
    }

    public static final class Paths {
        private Paths() {}

        public static java.nio.file.Path get(String first, String... more) {
            String path = java.nio.file.Paths.get(first, more).toString();
            return java.nio.file.Paths.get(Session.current.folder.resolve(path));
        }
    }

    public static final class Path {
        private Path() {}

        public static java.nio.file.Path of(String first, String... more) {
            return Paths.get(first, more);
        }
    }
}
