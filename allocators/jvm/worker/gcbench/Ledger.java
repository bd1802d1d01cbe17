package gcbench;

/** A team's own account of what it allocates. Bytes are those of the C workloads, unless named otherwise. */
final class Ledger {
    long ops;
    long allocatedBytes;
    long liveBytes;
    long peakLiveBytes;
    final long[] heldBytes = new long[2];

    /** What the same allocations must take in this runtime's heap. */
    long heapBytes;

    void keep(int holder, long count, long bytes) {
        garbage(count, bytes, bytes);
        heldBytes[holder] += bytes;
        liveBytes += bytes;
    }

    void drop(int holder, long bytes) {
        heldBytes[holder] -= bytes;
        liveBytes -= bytes;
    }

    /** Allocations that are dropped already, of which at most peakBytes were alive at once. */
    void garbage(long count, long bytes, long peakBytes) {
        ops += count;
        allocatedBytes += bytes;
        peakLiveBytes = Math.max(peakLiveBytes, liveBytes + peakBytes);
    }
}
