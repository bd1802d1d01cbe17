package gcbench;

/** A server's heap: each request makes short-lived garbage, and replaces one session in a large table. */
final class Serve extends Workload {
    private static final int SESSION_BYTES = 48;
    private static final int LEAST_DATA_BYTES = 128;
    private static final int DATA_SIZES = 80;

    /** The sessions form a ring, in order of use. The words give one the size that it has in C. */
    static final class Session {
        Session older;
        Session newer;
        byte[] data;
        int slot;
        int tag;
        long word1;
        long word2;
    }

    private final Rows rows;
    private final Generator random;
    private final Session[] table;

    /** In the ring, between the newest and the oldest. */
    private final Session anchor = new Session();

    Serve(Request request, long seed, Statistics statistics) {
        super(statistics);
        rows = new Rows(this, request.smallNumber("rows"));
        random = new Generator(seed);
        table = new Session[request.smallNumber("sessions")];
        join(anchor, anchor);
        ledger.keep(0, 2, (long) table.length * Long.BYTES + SESSION_BYTES);
        for (int slot = 0; slot < table.length; slot++) {
            open(slot);
        }
    }

    @Override
    String[] holders() {
        return new String[] {"sessions"};
    }

    private static int dataBytes(int tag) {
        return LEAST_DATA_BYTES + Long.BYTES * (int) ((tag & Generator.LOW_32) % DATA_SIZES);
    }

    private static void join(Session older, Session newer) {
        older.newer = newer;
        newer.older = older;
    }

    private void open(int slot) {
        int tag = random.nextInt();
        byte[] data = Blocks.create(dataBytes(tag), tag);
        Session session = new Session();
        session.data = data;
        session.slot = slot;
        session.tag = tag;
        join(anchor.older, session);
        join(session, anchor);
        table[slot] = session;
        ledger.keep(0, 2, SESSION_BYTES + dataBytes(tag));
    }

    private void close(Session session) {
        join(session.older, session.newer);
        join(session, session);
        ledger.drop(0, SESSION_BYTES + dataBytes(session.tag));
    }

    /** One request. */
    @Override
    void iterate() {
        rows.fetchAndDrop();
        int slot = random.below(table.length);
        close(table[slot]);
        open(slot);
    }

    @Override
    void reset() {
    }

    @Override
    long verify() {
        long sum = 0;
        Session session = anchor;
        for (int left = table.length; left > 0; left--) {
            require(session.newer.older == session, "the order of use");
            session = session.newer;
            require(table[session.slot] == session, "the table of sessions");
            require(Blocks.isIntact(session.data, dataBytes(session.tag), session.tag), "a session's data");
            sum = Generator.hash(sum, (long) session.slot << Integer.SIZE | session.tag & Generator.LOW_32);
        }
        require(session.newer == anchor && anchor.older == session, "the order of use");
        return sum;
    }
}
