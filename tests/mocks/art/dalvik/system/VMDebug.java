package dalvik.system;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Stands in for ART's class of this name. */
public final class VMDebug {
    private VMDebug() {
    }

    /** As in ART, a figure comes as text, and one that it does not know as null. */
    public static String getRuntimeStat(String name) {
        long count = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            count += bean.getCollectionCount();
        }
        return "art.gc.gc-count".equals(name) ? Long.toString(count) : null;
    }
}
