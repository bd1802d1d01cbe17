package gcbench;

/** Takes the readings of a soak: densely at first, and then evenly. */
final class Soak {
    private static final int EVEN_READINGS = 200;
    private static final int EARLY_READINGS = 24;
    private static final int THOROUGH_COST_DIVISOR = 20;

    private final Teams teams;
    private final Statistics statistics;
    private final long durationNs;
    private final long startNs = System.nanoTime();
    private long nextNs = startNs;
    private long nextThoroughNs = startNs;
    private long passes;

    Soak(Teams teams, Statistics statistics, long durationNs) {
        this.teams = teams;
        this.statistics = statistics;
        this.durationNs = durationNs;
    }

    /** Returns whether another pass should follow. */
    boolean afterPass() {
        long nowNs = System.nanoTime();
        boolean isLast = nowNs - startNs >= durationNs;
        passes++;
        if (isLast || nowNs >= nextNs) {
            nextNs = nowNs + Math.min(durationNs / EVEN_READINGS, (nowNs - startNs) / EARLY_READINGS);
            sendReading(nowNs);
            if (isLast || nowNs >= nextThoroughNs) {
                sendThoroughReading();
                nextThoroughNs = nowNs + THOROUGH_COST_DIVISOR * (System.nanoTime() - nowNs);
            }
        }
        return !isLast;
    }

    private void sendReading(long nowNs) {
        Ledger ledger = teams.total();
        Records.send("vitals\tat_ns=" + nowNs + "\tpasses=" + passes + "\trss_bytes=" + Usage.residentBytes()
            + "\tlive_bytes=" + ledger.liveBytes);
        String[] holders = teams.get(0).holders();
        for (int i = 0; i < holders.length; i++) {
            Records.send("holder\tname=" + holders[i] + "\tlive_bytes=" + ledger.heldBytes[i]);
        }
    }

    private void sendThoroughReading() {
        Runtime runtime = Runtime.getRuntime();
        long before = statistics.collections();
        runtime.gc();
        long usedBytes = statistics.collections() > before ? runtime.totalMemory() - runtime.freeMemory() : -1;
        Records.send("vitals+\theap_bytes=" + runtime.totalMemory() + "\treachable_bytes=" + usedBytes);
        teams.verify();
    }
}
