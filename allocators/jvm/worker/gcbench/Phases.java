package gcbench;

/** The parts of one team's pass. Every pass has the same ones, in one order. */
final class Phases {
    private static final int MOST = 72;

    /** One part. What a workload does not set stays -1. */
    static final class Phase {
        String name;
        long depth;
        long trees;
        long check = -1;
        long wallNs;
        long ops;
        long collections;
    }

    private final Phase[] all = new Phase[MOST];
    private final Ledger ledger;
    private final Statistics statistics;
    private int next;
    private long startNs;
    private long startOps;
    private long startCollections;

    Phases(Ledger ledger, Statistics statistics) {
        this.ledger = ledger;
        this.statistics = statistics;
        for (int i = 0; i < MOST; i++) {
            all[i] = new Phase();
        }
    }

    void startPass() {
        next = 0;
    }

    Phase begin(String name, long depth, long trees) {
        Phase phase = all[next];
        phase.name = name;
        phase.depth = depth;
        phase.trees = trees;
        startOps = ledger.ops;
        startCollections = statistics.collections();
        startNs = System.nanoTime();
        return phase;
    }

    void end() {
        Phase phase = all[next++];
        phase.wallNs = System.nanoTime() - startNs;
        phase.ops = ledger.ops - startOps;
        phase.collections = startCollections < 0 ? -1 : statistics.collections() - startCollections;
    }

    int count() {
        return next;
    }

    Phase get(int index) {
        return all[index];
    }
}
