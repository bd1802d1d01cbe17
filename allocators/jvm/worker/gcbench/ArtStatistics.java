package gcbench;

import java.lang.reflect.Method;

/** ART's figures. The driver reads the pauses, and the collector's name, from its log. */
final class ArtStatistics extends Statistics {
    /** Null on a runtime that is too old to have it. */
    private Method getRuntimeStat;

    ArtStatistics() throws ClassNotFoundException {
        try {
            getRuntimeStat = Class.forName("dalvik.system.VMDebug").getMethod("getRuntimeStat", String.class);
        } catch (NoSuchMethodException tooOld) {
            getRuntimeStat = null;
        }
    }

    @Override
    String name() {
        return "art";
    }

    @Override
    void describe() {
        Records.send("fact\tversion=" + System.getProperty("java.vm.version"));
    }

    @Override
    boolean reclaims() {
        return true;
    }

    @Override
    long collections() {
        if (getRuntimeStat == null) {
            return -1;
        }
        try {
            return Long.parseLong((String) getRuntimeStat.invoke(null, "art.gc.gc-count"));
        } catch (ReflectiveOperationException | NumberFormatException unavailable) {
            return -1;
        }
    }

    /** ART counts a thread's whole buffer when it hands that out, which is too coarse to prove anything. */
    @Override
    long threadAllocatedBytes() {
        return -1;
    }

    @Override
    long compilerNs() {
        return -1;
    }
}
