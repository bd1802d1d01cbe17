package gcbench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One timed sample: the totals of one pass or more. */
final class Iteration {
    /** How many have been sent. The driver tells by this where the lines of the runtime's log belong. */
    private static int sent;

    private final Teams teams;
    private final Statistics statistics;
    private final boolean isWarmUp;
    private final List<Phases.Phase> phases = new ArrayList<>();
    private long passes;
    private long wallNs;
    private long cpuNs;
    private long ops;
    private long allocatedBytes;
    private long collections;

    Iteration(Teams teams, Statistics statistics, boolean isWarmUp) {
        this.teams = teams;
        this.statistics = statistics;
        this.isWarmUp = isWarmUp;
    }

    long wallNs() {
        return wallNs;
    }

    private static long add(long sum, long more) {
        return sum < 0 || more < 0 ? -1 : sum + more;
    }

    private static void markLog(String what) {
        System.out.println("gcbench: " + what + " " + sent + " " + System.nanoTime());
    }

    void runPass() {
        Ledger before = teams.total();
        long collectionsBefore = statistics.collections();
        Map<String, Long> cpuBefore = Usage.cpuNsByThread();
        long spunBeforeNs = teams.spunNs();
        markLog(isWarmUp ? "warm-up" : "pass");
        wallNs += teams.iterate(isWarmUp);
        markLog("end");
        collections = add(collections, collectionsBefore < 0 ? -1 : statistics.collections() - collectionsBefore);
        long usedNs = Usage.cpuNsSince(cpuBefore);
        cpuNs = add(cpuNs, usedNs < 0 ? -1 : Math.max(usedNs - (teams.spunNs() - spunBeforeNs), 0));
        Ledger after = teams.total();
        ops += after.ops - before.ops;
        allocatedBytes += after.allocatedBytes - before.allocatedBytes;
        passes++;
        for (int team = 0; team < teams.count(); team++) {
            addPhases(teams.get(team).phases);
        }
    }

    private void addPhases(Phases ofPass) {
        for (int i = 0; i < ofPass.count(); i++) {
            if (i == phases.size()) {
                phases.add(new Phases.Phase());
            }
            Phases.Phase part = ofPass.get(i);
            Phases.Phase sum = phases.get(i);
            sum.name = part.name;
            sum.depth = part.depth;
            sum.trees = part.trees;
            sum.check = part.check;
            sum.wallNs += part.wallNs;
            sum.ops += part.ops;
            sum.collections = add(sum.collections, part.collections);
        }
    }

    void send() {
        Records.send("iteration\twarmup=" + (isWarmUp ? 1 : 0) + "\tpasses=" + passes + "\twall_ns=" + wallNs
            + "\tcpu_ns=" + cpuNs + "\tops=" + ops + "\tallocated_bytes=" + allocatedBytes
            + "\tcollections=" + collections);
        int threads = teams.count();
        for (Phases.Phase phase : phases) {
            Records.send("phase\tname=" + phase.name + "\tdepth=" + phase.depth + "\ttrees=" + phase.trees
                + "\tcheck=" + phase.check + "\twall_ns=" + phase.wallNs / threads + "\tops=" + phase.ops
                + (threads > 1 ? "\tthreads=" + threads : "\tcollections=" + phase.collections));
        }
        teams.sendRequests(!isWarmUp);
        sent++;
    }
}
