package gcbench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/** Durations to within 1.6%, in the buckets that the C workers use, and outside the heap. */
final class Histogram {
    private static final int STEP_BITS = 5;
    private static final int STEPS = 1 << STEP_BITS;
    private static final int BUCKETS = 39 * STEPS;

    private final LongBuffer counts =
        ByteBuffer.allocateDirect(BUCKETS * Long.BYTES).order(ByteOrder.nativeOrder()).asLongBuffer();
    private long maxNs;

    void add(long ns) {
        int shift = Long.SIZE - 1 - STEP_BITS - Long.numberOfLeadingZeros(ns | STEPS);
        int bucket = (int) Math.min(shift * STEPS + (ns >> shift), BUCKETS - 1);
        counts.put(bucket, counts.get(bucket) + 1);
        maxNs = Math.max(maxNs, ns);
    }

    /** Adds all of another, and empties that. */
    void take(Histogram other) {
        for (int i = 0; i < BUCKETS; i++) {
            counts.put(i, counts.get(i) + other.counts.get(i));
            other.counts.put(i, 0);
        }
        maxNs = Math.max(maxNs, other.maxNs);
        other.maxNs = 0;
    }

    /** Sends them as the requests of the last iteration, and empties itself. */
    void sendAsRequests(boolean isWanted) {
        if (isWanted) {
            Records.send("iteration+\trequest_max_ns=" + maxNs);
        }
        for (int i = 0; i < BUCKETS; i++) {
            int shift = Math.max(i / STEPS - 1, 0);
            long middleNs = ((long) (i - shift * STEPS) << shift) + (1L << shift) / 2;
            if (isWanted && counts.get(i) > 0) {
                Records.send("requests\tvalue_ns=" + Math.min(middleNs, maxNs) + "\tcount=" + counts.get(i));
            }
            counts.put(i, 0);
        }
        maxNs = 0;
    }
}
