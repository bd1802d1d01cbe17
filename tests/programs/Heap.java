import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/**
 * Keeps so many MiB alive beside garbage, and prints the JVM's own count of
 * collections and of their milliseconds.
 *
 * <p>java Heap MIB [thread|caught]: the last two run out of memory and exit 0.
 */
public final class Heap {
    /** With its header, a block takes 1 KiB. */
    private static final int BLOCK_BYTES = 1008;

    private static Object[] kept;

    private Heap() {
    }

    private static void keep(int mib) {
        kept = new Object[mib * 1024];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new byte[BLOCK_BYTES];
        }
    }

    private static void exhaust() {
        kept = new Object[1 << 28];
    }

    public static void main(String[] arguments) throws InterruptedException {
        String mode = arguments.length > 1 ? arguments[1] : "";
        if ("thread".equals(mode)) {
            Thread worker = new Thread(Heap::exhaust);
            worker.start();
            worker.join();
        } else if ("caught".equals(mode)) {
            try {
                exhaust();
            } catch (OutOfMemoryError expected) {
                kept = null;
            }
        }
        keep(Integer.parseInt(arguments[0]));
        Object[] recent = new Object[100];
        for (int i = 0; i < 200_000; i++) {
            recent[i % recent.length] = new byte[BLOCK_BYTES];
        }
        long collections = 0;
        long millis = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            collections += bean.getCollectionCount();
            millis += bean.getCollectionTime();
        }
        System.out.println("done");
        System.err.println("collections " + collections + " " + millis);
    }
}
