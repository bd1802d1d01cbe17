package gcbench;

/** One fork's work: warm-ups until the JIT has settled, and then the iterations that were asked for. */
final class Measurement {
    private static final long MS_NS = 1_000_000;

    /** The JIT has settled once it has worked for under 1 / QUIET_DIVISOR of the time, for QUIET_NS on end. */
    private static final int QUIET_DIVISOR = 50;
    private static final long QUIET_NS = 200 * MS_NS;
    private static final long WINDOW_NS = 100 * MS_NS;
    private static final long LONGEST_SETTLING_NS = 10_000 * MS_NS;
    private static final int LEAST_WINDOWS_TO_GIVE_UP = 5;

    /** For a runtime that does not tell how its JIT is doing. */
    private static final long BLIND_SETTLING_NS = 1000 * MS_NS;

    private final Request request;
    private final Statistics statistics;
    private final Teams teams;
    private boolean hasSentChecksum;

    Measurement(Request request, Statistics statistics) {
        this.request = request;
        this.statistics = statistics;
        teams = new Teams(request, statistics);
    }

    private void verify() {
        String digits = Long.toHexString(teams.verify());
        if (!hasSentChecksum) {
            Records.send("fork\tchecksum=" + "0000000000000000".substring(digits.length()) + digits);
        }
        hasSentChecksum = true;
    }

    /** Each pass starts afresh, so that a workload which grows is no larger afterwards than it is in C. */
    private void runThrowaway(long durationNs) {
        long startNs = System.nanoTime();
        Iteration iteration = new Iteration(teams, statistics, true);
        do {
            teams.setUp();
            iteration.runPass();
            verify();
        } while (System.nanoTime() - startNs < durationNs);
        iteration.send();
    }

    /** Without a collector, warming up must leave room for the passes that count. */
    private boolean hasRoomFor(long windowBytes) {
        Runtime runtime = Runtime.getRuntime();
        long passes = request.number("warmup") + request.number("iterations");
        return statistics.reclaims() || runtime.maxMemory() - usedBytes() > (passes + 2) * windowBytes;
    }

    private static long usedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** The first iteration is one pass, which reports show apart. Returns whether the JIT settled. */
    private boolean settle() {
        long startNs = System.nanoTime();
        long quietNs = 0;
        for (int window = 0; quietNs < QUIET_NS; window++) {
            long compilerBeforeNs = statistics.compilerNs();
            long beforeNs = System.nanoTime();
            long usedBeforeBytes = usedBytes();
            runThrowaway(window == 0 ? 0 : WINDOW_NS);
            long nowNs = System.nanoTime();
            boolean isQuiet = compilerBeforeNs < 0
                ? nowNs - startNs > BLIND_SETTLING_NS
                : (statistics.compilerNs() - compilerBeforeNs) * QUIET_DIVISOR <= nowNs - beforeNs;
            quietNs = isQuiet ? quietNs + nowNs - beforeNs : 0;
            boolean isLate = window >= LEAST_WINDOWS_TO_GIVE_UP && nowNs - startNs > LONGEST_SETTLING_NS;
            if (isLate || !hasRoomFor(usedBytes() - usedBeforeBytes)) {
                break;
            }
        }
        return quietNs >= QUIET_NS;
    }

    private void runIterations() {
        long warmUps = request.number("warmup");
        Soak soak = request.number("soak-ns") > 0 ? new Soak(teams, statistics, request.number("soak-ns")) : null;
        boolean isFirstPass = true;
        for (long i = 0; i < warmUps + request.number("iterations"); i++) {
            long goalNs = request.number(i < warmUps ? "warmup-ns" : "iteration-ns");
            Iteration iteration = new Iteration(teams, statistics, i < warmUps);
            do {
                if (!isFirstPass) {
                    teams.reset();
                }
                iteration.runPass();
                if (isFirstPass || soak == null) {
                    verify();
                }
                isFirstPass = false;
            } while (soak == null ? iteration.wallNs() < goalNs : soak.afterPass());
            iteration.send();
        }
    }

    void run() {
        Records.send("fork\tidle_rss_bytes=" + Usage.residentBytes());
        if (request.number("cold") == 0 && !settle()) {
            Records.send("doubt\tcode=jit\tmessage=the JIT had not settled when warm-up ran out of time or heap; "
                + "raise --warmup, or heap=");
        }
        teams.setUp();
        runIterations();
        Ledger ledger = teams.total();
        Records.send("fork\tpeak_rss_bytes=" + Usage.peakResidentBytes() + "\tthreads=" + Usage.status("Threads")
            + "\tpeak_live_bytes=" + ledger.peakLiveBytes + "\tfinal_live_bytes=" + ledger.liveBytes
            + "\theap_bytes=" + Runtime.getRuntime().totalMemory());
    }
}
