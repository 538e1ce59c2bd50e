package labcade.processing;

import java.lang.reflect.InvocationTargetException;

/** Describes why a sketch stopped, and where in its own source. */
final class Crash {
    private static final int MAX_MESSAGE_CHARS = 300;
    private static final int MAX_LOGGED_CALLS = 12;

    private Crash() {}

    static Json report(Throwable thrown) {
        Throwable cause = thrown;
        while (cause.getCause() != null
                && (cause instanceof InvocationTargetException
                        || cause instanceof ExceptionInInitializerError)) {
            cause = cause.getCause();
        }
        String message = cause.getMessage();
        if (!(cause instanceof Exit)) {
            message = cause.getClass().getSimpleName() + (message == null ? "" : ": " + message);
        }
        return report(message, cause.getStackTrace(), !(cause instanceof VirtualMachineError));
    }

    /**
     * The line on which a loop is caught, or memory runs out, differs from run to run. Unless the
     * place is exact, only the log has it, so that marks and their messages are repeatable.
     */
    static Json report(String message, StackTraceElement[] calls, boolean isExact) {
        String brief = message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS));
        Json report = Json.message("error").put("message", brief);
        System.err.println(brief);
        int logged = 0;
        for (StackTraceElement call : calls) {
            if (SketchLoader.isSketchClass(call.getClassName()) && logged < MAX_LOGGED_CALLS) {
                System.err.println("\tat " + call);
                boolean isKnown = call.getFileName() != null && call.getLineNumber() > 0;
                if (logged++ == 0 && isExact && isKnown) {
                    report.put("file", call.getFileName()).put("line", call.getLineNumber());
                }
            }
        }
        return report;
    }
}
