package gcbench;

/** One team's copy of a workload, as docs/checksums.md specifies it. Its constructor does the set-up. */
abstract class Workload {
    final Ledger ledger = new Ledger();
    final Phases phases;
    final Sizes sizes;

    /** What is stored here cannot be optimised away. A plain field is not enough for that. */
    volatile Object sink;

    Workload(Statistics statistics) {
        phases = new Phases(ledger, statistics);
        sizes = statistics.sizes();
    }

    static Workload create(Request request, int team, Statistics statistics) {
        long seed = Generator.hash(Generator.scramble(request.number("seed")), team);
        if (request.number("revision") != 1) {
            throw Records.fail("unsupported", "the Java worker has another revision of this workload");
        }
        switch (request.text("workload")) {
            case "classic":
                return new Classic(request, statistics);
            case "binary-trees":
                return new BinaryTrees(request, statistics);
            case "mutate":
                return new Mutate(request, seed, statistics);
            case "cache":
                return new Cache(request, seed, statistics);
            case "serve":
                return new Serve(request, seed, statistics);
            default:
                throw Records.fail("unsupported",
                    "the Java worker has classic, binary-trees, mutate, cache and serve");
        }
    }

    static void require(boolean isIntact, String what) {
        if (!isIntact) {
            throw Records.fail("invalid", "verification failed: " + what + " was damaged");
        }
    }

    /** The names of the ledger's holders. */
    abstract String[] holders();

    /** One pass or, if the workload has a rate, one request. */
    abstract void iterate();

    /** Comes between passes. */
    abstract void reset();

    /** Checks all that is kept, and returns the team's sum. */
    abstract long verify();
}
