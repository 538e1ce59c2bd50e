package labcade;

/** Random numbers that are the same in every version of Java, and in the Python kit. */
final class SplitMix64 {
    private long state;

    SplitMix64(long seed) {
        state = seed;
    }

    long below(long limit) {
        state += 0x9E3779B97F4A7C15L;
        long bits = (state ^ state >>> 30) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ bits >>> 27) * 0x94D049BB133111EBL;
        return Long.remainderUnsigned(bits ^ bits >>> 31, limit);
    }
}
