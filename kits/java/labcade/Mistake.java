package labcade;

/** A use of the kit that cannot work. The message says what to change. */
public final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The line at fault, if that is not the one that was running. */
    final transient Place place;

    Mistake(String message) {
        this(message, null);
    }

    Mistake(String message, Place place) {
        super(message);
        this.place = place;
    }
}
