package gcbench;

/** Serves requests through a statement cache, which leaks if it is keyed by the identity of a wrapper. */
final class Cache extends Workload {
    private static final int HOLDER_CACHE = 0;
    private static final int HOLDER_CONNECTIONS = 1;
    private static final int CONNECTIONS = 10;
    private static final int CONNECTION_BYTES = 512;
    private static final int WRAPPER_BYTES = 48;
    private static final int ENTRY_BYTES = 48;
    private static final int PLAN_BYTES = 200;
    private static final int FIRST_BUCKETS = 16;

    /** What a connection is handed out in. The words give it the size that it has in C. */
    static final class Wrapper {
        byte[] connection;
        long word1;
        long word2;
        long word3;
        long word4;
        long word5;
    }

    /** A cached statement. */
    static final class Entry {
        Entry next;
        Wrapper wrapper;
        byte[] plan;
        long key;
        long word1;
        long word2;
    }

    private final boolean isKeyedByIdentity;
    private final int statements;
    private final int requests;
    private final Rows rows;
    private final long seed;
    private final Generator random;
    private final byte[][] connections = new byte[CONNECTIONS][];

    private Entry[] buckets = new Entry[0];
    private long entries;
    private long keySum;
    private long wrappers;

    Cache(Request request, long seed, Statistics statistics) {
        super(statistics);
        isKeyedByIdentity = request.number("key") == 1;
        statements = request.smallNumber("statements");
        requests = request.smallNumber("requests");
        rows = new Rows(this, request.smallNumber("rows"));
        this.seed = seed;
        random = new Generator(seed);
        resize(FIRST_BUCKETS);
        for (int i = 0; i < CONNECTIONS; i++) {
            connections[i] = Blocks.create(CONNECTION_BYTES, i);
            ledger.keep(HOLDER_CONNECTIONS, 1, CONNECTION_BYTES);
            for (int statement = 0; statement < statements; statement++) {
                prepare(i, statement, null);
            }
        }
    }

    @Override
    String[] holders() {
        return new String[] {"statement cache", "connections"};
    }

    private int bucketOf(long key) {
        return (int) key & buckets.length - 1;
    }

    private void link(Entry entry) {
        entry.next = buckets[bucketOf(entry.key)];
        buckets[bucketOf(entry.key)] = entry;
    }

    private void resize(int count) {
        Entry[] old = buckets;
        buckets = new Entry[count];
        ledger.keep(HOLDER_CACHE, 1, (long) count * Long.BYTES);
        for (Entry head : old) {
            Entry entry = head;
            while (entry != null) {
                Entry next = entry.next;
                link(entry);
                entry = next;
            }
        }
        ledger.drop(HOLDER_CACHE, (long) old.length * Long.BYTES);
    }

    /** Returns whether the statement was new, and so the cache kept the wrapper. */
    private boolean prepare(long owner, int statement, Wrapper wrapper) {
        long key = Generator.scramble(Generator.scramble(seed + owner) + statement);
        for (Entry entry = buckets[bucketOf(key)]; entry != null; entry = entry.next) {
            if (entry.key == key) {
                return false;
            }
        }
        if (entries++ == buckets.length) {
            resize(2 * buckets.length);
        }
        Entry entry = new Entry();
        entry.key = key;
        entry.wrapper = wrapper;
        entry.plan = Blocks.create(PLAN_BYTES, (int) key);
        link(entry);
        keySum += key;
        ledger.keep(HOLDER_CACHE, 2, ENTRY_BYTES + PLAN_BYTES);
        return true;
    }

    @Override
    void iterate() {
        for (int left = requests; left > 0; left--) {
            int connection = random.below(CONNECTIONS);
            Wrapper wrapper = new Wrapper();
            wrapper.connection = connections[connection];
            sink = wrapper;
            ledger.keep(HOLDER_CACHE, 1, WRAPPER_BYTES);
            ledger.heapBytes += sizes.wrapperBytes;
            long owner = isKeyedByIdentity ? CONNECTIONS + wrappers++ : connection;
            boolean isKept = prepare(owner, random.below(statements), wrapper);
            rows.fetchAndDrop();
            if (!isKept) {
                ledger.drop(HOLDER_CACHE, WRAPPER_BYTES);
            }
        }
        sink = null;
    }

    @Override
    void reset() {
    }

    @Override
    long verify() {
        for (int i = 0; i < CONNECTIONS; i++) {
            require(Blocks.isIntact(connections[i], CONNECTION_BYTES, i), "a connection");
        }
        long found = 0;
        long sum = 0;
        for (Entry head : buckets) {
            for (Entry entry = head; entry != null; entry = entry.next) {
                require(Blocks.isIntact(entry.plan, PLAN_BYTES, (int) entry.key), "a cached statement");
                found++;
                sum += entry.key;
            }
        }
        require(found == entries && sum == keySum, "the statement cache");
        return Generator.hash(found, sum);
    }
}
