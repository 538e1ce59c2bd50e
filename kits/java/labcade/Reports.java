package labcade;

import java.lang.reflect.InvocationTargetException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains an author's mistakes, with the line of theirs that is at fault. */
final class Reports {
    /** A stack overflow has a thousand frames, which would push its message off the screen. */
    private static final int MOST_FRAMES = 12;

    private static final Set<String> WARNED = new HashSet<>();

    private Reports() {}

    /** Tells the author of something that the program can run in spite of, once. */
    static synchronized void warn(String message, Place place) {
        if (WARNED.add(message)) {
            print(place == null ? Place.of(Place.caller()) : place, "warning: " + message);
        }
    }

    static synchronized void forgetWarnings() {
        WARNED.clear();
    }

    /** Prints an exception without the kit's own lines, and returns its error line. */
    static Message report(Throwable thrown) {
        Throwable error = unwrap(thrown);
        List<StackTraceElement> frames =
                Stream.of(error.getStackTrace())
                        .takeWhile(frame -> !isEntry(frame))
                        .filter(frame -> Place.isAuthors(frame.getClassName()))
                        .limit(MOST_FRAMES)
                        .collect(Collectors.toList());
        Place place = frames.isEmpty() ? null : Place.of(frames.get(0));
        String message = error.getClass().getSimpleName();
        if (error instanceof Mistake) {
            message = error.getMessage();
            place = ((Mistake) error).place == null ? place : ((Mistake) error).place;
        } else if (error.getMessage() != null) {
            message += ": " + error.getMessage();
        }
        print(place, message);
        frames.forEach(frame -> System.err.println("\tat " + frame));
        if (error.getCause() != null) {
            System.err.println("Caused by: " + error.getCause());
        }
        Message line = Message.of("error").with("message", Console.shorten(message, 500));
        return place == null ? line : line.with("file", place.file).with("line", place.line);
    }

    /** Reports an exception that the program cannot go on from, and ends it. */
    static void exit(Throwable error) {
        Message line = report(error);
        if (Pipe.claim() != null) {
            Pipe.claim().send(List.of(line));
        }
        System.exit(1);
    }

    /** Returns the author's own exception, from inside those that reflection wraps it in. */
    static Throwable unwrap(Throwable error) {
        boolean wraps =
                error instanceof InvocationTargetException
                        || error instanceof ExceptionInInitializerError;
        return wraps && error.getCause() != null ? unwrap(error.getCause()) : error;
    }

    /** The author's call of {@code run} is under every mistake, and is the cause of none. */
    private static boolean isEntry(StackTraceElement frame) {
        return frame.getClassName().startsWith("labcade.") && frame.getMethodName().equals("run");
    }

    private static void print(Place place, String message) {
        System.err.println((place == null ? "labcade" : place) + ": " + message);
    }
}
