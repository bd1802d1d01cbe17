package gcbench;

import java.util.concurrent.locks.LockSupport;

/** Makes one team's requests arrive by the clock, and times each from when it was due, as the C workers do. */
final class Pacer {
    private static final long SECOND_NS = 1_000_000_000;
    private static final int WARM_UP_SPEEDUP = 10;

    /** A thread that sleeps wakes late, by more than a request takes. */
    private static final long SPIN_NS = 1_000_000;

    /** Two readings of the clock that lie further apart had a pause or another thread between them. */
    private static final long LONGEST_SPIN_STEP_NS = 50_000;
    private static final long HOPELESS_DELAY_NS = 2 * SECOND_NS;

    final Histogram requests = new Histogram();

    /** CPU time spent only on waiting for the next request. */
    long spunNs;

    private final long rate;
    private final long count;
    private final long spanNs;
    private long lastInTime;

    Pacer(Request request) {
        rate = request.number("rate");
        spanNs = request.number("span");
        count = Math.max(rate * spanNs / SECOND_NS, 1);
    }

    /** It has no branch that a warm-up might never take, since the JIT would leave that out. */
    private void waitUntil(long sinceNs, long dueNs) {
        long nowNs = sinceNs;
        while (nowNs < dueNs) {
            long stepNs = System.nanoTime() - nowNs;
            long allOnesIfShort = (stepNs - LONGEST_SPIN_STEP_NS) >> (Long.SIZE - 1);
            spunNs += stepNs & allOnesIfShort;
            nowNs += stepNs;
        }
    }

    /** Returns the time at which it was done. A method of its own is compiled sooner than a loop. */
    private long serve(Workload workload, long index, long nowNs, long dueNs) {
        if (nowNs < dueNs) {
            lastInTime = index;
            if (dueNs - nowNs > 2 * SPIN_NS) {
                LockSupport.parkNanos(dueNs - nowNs - SPIN_NS);
            }
            waitUntil(nowNs, dueNs);
        }
        workload.iterate();
        long doneNs = System.nanoTime();
        requests.add(doneNs - dueNs);
        return doneNs;
    }

    private Error giveUp(long served, long elapsedNs) {
        return Records.fail("overloaded", "it cannot keep up with " + rate + " requests a second, and served "
            + Math.round((double) served * SECOND_NS / elapsedNs) + "; lower --rate");
    }

    /** One pass. A warm-up goes faster, and need not keep up. */
    void run(Workload workload, boolean isWarmUp) {
        double intervalNs = (double) SECOND_NS / rate / (isWarmUp ? WARM_UP_SPEEDUP : 1);
        long hopelessNs = isWarmUp ? Long.MAX_VALUE : spanNs + HOPELESS_DELAY_NS;
        long midway = count / 2;
        long midwayDelayNs = 0;
        long delayNs = 0;
        lastInTime = 0;
        long startNs = System.nanoTime();
        long nowNs = startNs;
        for (long index = 0; index < count; index++) {
            long dueNs = startNs + (long) (intervalNs * (index + 1));
            nowNs = serve(workload, index, nowNs, dueNs);
            delayNs = nowNs - dueNs;
            midwayDelayNs = index == midway ? delayNs : midwayDelayNs;
            if (delayNs > hopelessNs) {
                throw giveUp(index + 1, nowNs - startNs);
            }
        }
        // After a pause, the queue shrinks. This one has grown for half a pass.
        if (!isWarmUp && lastInTime < midway && delayNs > midwayDelayNs) {
            throw giveUp(count, nowNs - startNs);
        }
    }
}
