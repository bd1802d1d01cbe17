package gcbench;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** This process's memory and CPU time, from /proc. Each figure is -1 if it is not there. */
final class Usage {
    private static final byte[] BUFFER = new byte[4096];

    private Usage() {
    }

    private static String read(String name) {
        try (InputStream in = new FileInputStream("/proc/self/" + name)) {
            return new String(BUFFER, 0, Math.max(in.read(BUFFER), 0), StandardCharsets.UTF_8);
        } catch (IOException absent) {
            return "";
        }
    }

    private static long field(String text, String key) {
        int at = text.indexOf("\n" + key + ":");
        if (at < 0) {
            return -1;
        }
        String value = text.substring(at + key.length() + 2, text.indexOf('\n', at + 1)).trim();
        return value.endsWith(" kB") ? 1024 * Long.parseLong(value.replace(" kB", "")) : Long.parseLong(value);
    }

    static long status(String key) {
        return field(read("status"), key);
    }

    /** A heap that is mapped at several addresses is in the kernel's RSS once for each. */
    static long residentBytes() {
        String status = read("status");
        long sharedBytes = field(status, "RssShmem");
        long onceBytes = sharedBytes > 0 ? field(read("smaps_rollup"), "Pss_Shmem") : -1;
        return field(status, "VmRSS") - (onceBytes < 0 ? 0 : sharedBytes - onceBytes);
    }

    /** The kernel's peak has that fault too, so then the driver's own readings must do. */
    static long peakResidentBytes() {
        return status("RssShmem") > 0 ? residentBytes() : status("VmHWM");
    }

    /** For each thread, since the figure for the process is in whole ticks. */
    static Map<String, Long> cpuNsByThread() {
        Map<String, Long> times = new HashMap<>();
        String[] threads = new File("/proc/self/task").list();
        for (int i = 0; threads != null && i < threads.length; i++) {
            String text = read("task/" + threads[i] + "/schedstat");
            if (!text.isEmpty() && !text.startsWith("0 0 0")) {
                times.put(threads[i], Long.valueOf(text.substring(0, text.indexOf(' '))));
            }
        }
        return times;
    }

    static long cpuNsSince(Map<String, Long> before) {
        // This brings the kernel's figure for the calling thread up to date.
        Thread.yield();
        long totalNs = 0;
        for (Map.Entry<String, Long> thread : cpuNsByThread().entrySet()) {
            Long earlierNs = before.get(thread.getKey());
            totalNs += thread.getValue() - (earlierNs == null ? 0 : earlierNs);
        }
        return before.isEmpty() ? -1 : totalNs;
    }
}
