package gcbench;

/** What each kind of object takes in this runtime's heap, found by allocating one. All are 0 if it cannot tell. */
final class Sizes {
    private static final int ALIGNMENT = 8;
    private static volatile Object sink;

    final long nodeBytes;
    final long pairBytes;
    final long wrapperBytes;
    final long[] rowBytes = new long[Row.KINDS];

    private final long arrayHeaderBytes;
    private final Statistics statistics;

    private enum Kind { NOTHING, NODE, PAIR, WRAPPER, ROW, ARRAY }

    Sizes(Statistics statistics) {
        this.statistics = statistics;
        nodeBytes = measure(Kind.NODE, 0);
        pairBytes = measure(Kind.PAIR, 0);
        wrapperBytes = measure(Kind.WRAPPER, 0);
        for (int i = 0; i < Row.KINDS; i++) {
            rowBytes[i] = measure(Kind.ROW, i);
        }
        // The header ends where the bytes begin that an empty array has room for.
        long emptyBytes = measure(Kind.ARRAY, 0);
        int spare = 0;
        while (emptyBytes > 0 && measure(Kind.ARRAY, spare + 1) == emptyBytes) {
            spare++;
        }
        arrayHeaderBytes = emptyBytes - spare;
    }

    long arrayBytes(long contentBytes) {
        return arrayHeaderBytes + contentBytes + ALIGNMENT - 1 & -ALIGNMENT;
    }

    private static Object create(Kind kind, int number) {
        switch (kind) {
            case NODE:
                return new Node(null, null, 0, 0);
            case PAIR:
                return new BinaryTrees.Pair(null, null);
            case WRAPPER:
                return new Cache.Wrapper();
            case ROW:
                return Row.create(number);
            case ARRAY:
                return new byte[number];
            default:
                return null;
        }
    }

    /** Twice, since the first time also loads the class. */
    private long allocatedBy(Kind kind, int number) {
        long bytes = 0;
        for (int i = 0; i < 2; i++) {
            long before = statistics.threadAllocatedBytes();
            sink = create(kind, number);
            bytes = statistics.threadAllocatedBytes() - before;
        }
        return bytes;
    }

    private long measure(Kind kind, int number) {
        return allocatedBy(kind, number) - allocatedBy(Kind.NOTHING, 0);
    }
}
