package gcbench;

import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;

/** The threads that each run a copy of the workload. The first is the main thread. */
final class Teams {
    private enum Step { SET_UP, WARM_UP, ITERATE }

    private final Request request;
    private final Statistics statistics;
    private final Workload[] workloads;

    /** None unless the workload has a rate. */
    private final Pacer[] pacers;
    private final long[] startNs;
    private final long[] endNs;
    private final CyclicBarrier barrier;
    private volatile Step step;

    Teams(Request request, Statistics statistics) {
        this.request = request;
        this.statistics = statistics;
        int count = Math.max(request.smallNumber("teams"), 1);
        workloads = new Workload[count];
        pacers = new Pacer[request.text("rate") == null ? 0 : count];
        for (int team = 0; team < pacers.length; team++) {
            pacers[team] = new Pacer(request);
        }
        startNs = new long[count];
        endNs = new long[count];
        barrier = new CyclicBarrier(count);
        for (int team = 1; team < count; team++) {
            start(team);
        }
    }

    private void start(final int team) {
        Thread thread = new Thread("team " + team) {
            @Override
            public void run() {
                while (true) {
                    take(team);
                }
            }
        };
        thread.setDaemon(true);
        thread.start();
    }

    private void meet() {
        try {
            barrier.await();
        } catch (InterruptedException | BrokenBarrierException cause) {
            throw new IllegalStateException(cause);
        }
    }

    private void take(int team) {
        meet();
        if (step == Step.SET_UP) {
            workloads[team] = null;
            workloads[team] = Workload.create(request, team, statistics);
        } else {
            iterate(team, workloads[team]);
        }
        meet();
    }

    private void iterate(int team, Workload workload) {
        long expectedBefore = workload.ledger.heapBytes;
        long allocatedBefore = statistics.threadAllocatedBytes();
        workload.phases.startPass();
        startNs[team] = System.nanoTime();
        if (pacers.length > 0) {
            pacers[team].run(workload, step == Step.WARM_UP);
        } else {
            workload.iterate();
        }
        endNs[team] = System.nanoTime();
        long allocatedBytes = statistics.threadAllocatedBytes() - allocatedBefore;
        long expectedBytes = workload.ledger.heapBytes - expectedBefore;
        if (allocatedBefore >= 0 && allocatedBytes < expectedBytes) {
            throw Records.fail("invalid", "the JIT removed allocations: a pass allocated " + allocatedBytes
                + " bytes, where its objects take " + expectedBytes);
        }
    }

    /** Drops whatever the teams have, and starts afresh. */
    void setUp() {
        step = Step.SET_UP;
        take(0);
    }

    void reset() {
        for (Workload workload : workloads) {
            workload.reset();
        }
    }

    /** Returns the time from the first thread's start to the last one's end. */
    long iterate(boolean isWarmUp) {
        step = isWarmUp ? Step.WARM_UP : Step.ITERATE;
        take(0);
        long firstNs = startNs[0];
        long lastNs = endNs[0];
        for (int team = 1; team < workloads.length; team++) {
            firstNs = Math.min(firstNs, startNs[team]);
            lastNs = Math.max(lastNs, endNs[team]);
        }
        return lastNs - firstNs;
    }

    /** Returns the checksum. */
    long verify() {
        Records.send("verifying");
        long checksum = 0;
        for (Workload workload : workloads) {
            checksum = Generator.hash(checksum, workload.verify());
        }
        Records.send("verified");
        return checksum;
    }

    long spunNs() {
        long sumNs = 0;
        for (Pacer pacer : pacers) {
            sumNs += pacer.spunNs;
        }
        return sumNs;
    }

    /** Sends the times of all requests since the last call, if they are wanted. */
    void sendRequests(boolean isWanted) {
        for (int team = 1; team < pacers.length; team++) {
            pacers[0].requests.take(pacers[team].requests);
        }
        if (pacers.length > 0) {
            pacers[0].requests.sendAsRequests(isWanted);
        }
    }

    int count() {
        return workloads.length;
    }

    Workload get(int team) {
        return workloads[team];
    }

    Ledger total() {
        Ledger sum = new Ledger();
        for (Workload workload : workloads) {
            sum.ops += workload.ledger.ops;
            sum.allocatedBytes += workload.ledger.allocatedBytes;
            sum.liveBytes += workload.ledger.liveBytes;
            sum.peakLiveBytes += workload.ledger.peakLiveBytes;
            for (int holder = 0; holder < sum.heldBytes.length; holder++) {
                sum.heldBytes[holder] += workload.ledger.heldBytes[holder];
            }
        }
        return sum;
    }
}
