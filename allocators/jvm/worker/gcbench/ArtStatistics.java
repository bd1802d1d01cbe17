package gcbench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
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
        // java.vm.version is 2.1.0 on every ART.
        String release = androidRelease();
        if (release != null && !release.isEmpty()) {
            Records.send("fact\tversion=Android " + release);
        }
    }

    private static String androidRelease() {
        try {
            Process getprop = new ProcessBuilder("getprop", "ro.build.version.release").start();
            try (BufferedReader output = new BufferedReader(new InputStreamReader(getprop.getInputStream(), "UTF-8"))) {
                return output.readLine();
            }
        } catch (IOException notAndroid) {
            return null;
        }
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
