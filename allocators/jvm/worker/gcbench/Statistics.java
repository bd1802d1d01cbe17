package gcbench;

/** What only one runtime or the other can tell. Each figure is -1 where it cannot. */
abstract class Statistics {
    private Sizes sizes;

    /** By name, so that neither runtime meets the other's classes. */
    static Statistics ofThisRuntime() throws ReflectiveOperationException {
        String name = "gcbench.ArtStatistics";
        try {
            Class.forName("dalvik.system.VMDebug");
        } catch (ClassNotFoundException notAndroid) {
            name = "gcbench.HotSpotStatistics";
        }
        return (Statistics) Class.forName(name).getDeclaredConstructor().newInstance();
    }

    final synchronized Sizes sizes() {
        if (sizes == null) {
            sizes = new Sizes(this);
        }
        return sizes;
    }

    /** For the 'hello' record. */
    abstract String name();

    /** Sends facts and settings. Ends the fork if the collector is not the one that was asked for. */
    abstract void describe();

    /** False if it never frees anything. */
    abstract boolean reclaims();

    abstract long collections();

    /** Exact, and of the calling thread alone. */
    abstract long threadAllocatedBytes();

    /** The time that the JIT has worked so far. */
    abstract long compilerNs();
}
