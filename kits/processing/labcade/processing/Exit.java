package labcade.processing;

/** Unwinds a sketch that has ended. It is an Error, so that the sketch does not catch it. */
final class Exit extends Error {
    private static final long serialVersionUID = 1;

    final int status;

    Exit(int status) {
        super("the sketch called System.exit(" + status + ")");
        this.status = status;
    }
}
