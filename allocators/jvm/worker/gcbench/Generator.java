package gcbench;

/** The seeded numbers and the hash that every worker shares. */
final class Generator {
    static final long LOW_32 = 0xffffffffL;
    private static final long STEP = 0x9e3779b97f4a7c15L;

    private long state;

    Generator(long seed) {
        state = seed;
    }

    static long scramble(long value) {
        long bits = (value ^ value >>> 30) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ bits >>> 27) * 0x94d049bb133111ebL;
        return bits ^ bits >>> 31;
    }

    static long hash(long hash, long value) {
        return scramble((hash ^ value) + STEP);
    }

    /** The low 32 bits of the next number. */
    int nextInt() {
        state += STEP;
        return (int) scramble(state);
    }

    int below(int bound) {
        return (int) ((nextInt() & LOW_32) * bound >>> 32);
    }
}
