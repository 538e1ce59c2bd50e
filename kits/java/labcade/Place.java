package labcade;

import java.util.stream.Stream;

/** A line of the author's source. */
final class Place {
    private static final String[] NOT_THE_AUTHORS = {
        "labcade.", "java.", "javax.", "jdk.", "sun.", "com.sun."
    };

    final String file;
    final int line;

    Place(String file, int line) {
        this.file = file;
        this.line = line;
    }

    static boolean isAuthors(String className) {
        return Stream.of(NOT_THE_AUTHORS).noneMatch(className::startsWith);
    }

    /** Returns the author's call that is running, or null. */
    static StackTraceElement caller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(it -> isAuthors(it.getClassName())).findFirst())
                .map(StackWalker.StackFrame::toStackTraceElement)
                .orElse(null);
    }

    static Place of(StackTraceElement frame) {
        boolean isKnown = frame != null && frame.getFileName() != null && frame.getLineNumber() > 0;
        return isKnown ? new Place(frame.getFileName(), frame.getLineNumber()) : null;
    }

    @Override
    public String toString() {
        return file + ":" + line;
    }
}
