package gcbench;

import java.io.File;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

import com.sun.management.ThreadMXBean;

/** HotSpot's figures, from its management beans. The driver reads the pauses from its log. */
final class HotSpotStatistics extends Statistics {
    /** How a bean's name starts, and the collector that it shows. */
    private static final String[][] COLLECTORS = {
        {"Copy", "serial"}, {"MarkSweepCompact", "serial"}, {"PS ", "parallel"}, {"G1 ", "g1"}, {"ZGC", "z"},
        {"Shenandoah", "shenandoah"}, {"Epsilon", "epsilon"},
    };

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    private final GarbageCollectorMXBean[] cycles;
    private final String collector;

    HotSpotStatistics() {
        List<GarbageCollectorMXBean> beans = new ArrayList<>();
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            if (!bean.getName().endsWith("Pauses")) {
                beans.add(bean);
            }
        }
        cycles = beans.toArray(new GarbageCollectorMXBean[0]);
        collector = collectorOf(cycles[0].getName());
    }

    private static String collectorOf(String beanName) {
        for (String[] row : COLLECTORS) {
            if (beanName.startsWith(row[0])) {
                return row[1];
            }
        }
        return beanName;
    }

    @Override
    String name() {
        return "jvm";
    }

    /** Without those that only serve the measurement, and without properties, which may hold secrets. */
    private static String flags() {
        List<String> flags = new ArrayList<>();
        for (String flag : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (!flag.startsWith("-D") && !flag.startsWith("-Xlog")) {
                flags.add(flag);
            }
        }
        return String.join(" ", flags);
    }

    @Override
    void describe() {
        String asked = System.getProperty("gcbench.collector", collector);
        if (!asked.equals(collector)) {
            throw Records.fail("refused", "this JVM runs the collector " + collector + ", not " + asked);
        }
        Records.send("fact\tversion=" + System.getProperty("java.runtime.version")
            + "\tcompiler=" + System.getProperty("java.vm.name"));
        File library = new File(System.getProperty("java.home"), "lib/server/libjvm.so");
        if (library.exists()) {
            Records.send("fact\tlibrary=" + library);
        }
        Records.send("setting\tgc=" + collector + "\tnode-bytes=" + sizes().nodeBytes + "\tflags=" + flags());
    }

    @Override
    boolean reclaims() {
        return !"epsilon".equals(collector);
    }

    @Override
    long collections() {
        long count = 0;
        for (GarbageCollectorMXBean bean : cycles) {
            count += Math.max(bean.getCollectionCount(), 0);
        }
        return count;
    }

    /** The replacement of getId is too new for the oldest JDK that this runs on. */
    @Override
    @SuppressWarnings("deprecation")
    long threadAllocatedBytes() {
        return threads.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    @Override
    long compilerNs() {
        return compiler == null ? 0 : compiler.getTotalCompilationTime() * 1_000_000;
    }
}
