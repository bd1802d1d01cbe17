package gcbench;

/** The short-lived garbage of one request: a list of small blocks. */
final class Rows {
    private final Workload workload;
    private final int count;
    private long bytes;
    private long heapBytes;

    Rows(Workload workload, int count) {
        this.workload = workload;
        this.count = count;
        for (int i = 0; i < count; i++) {
            bytes += Row.bytes(i);
            heapBytes += workload.sizes.rowBytes[i % Row.KINDS];
        }
    }

    void fetchAndDrop() {
        Row list = null;
        for (int i = 0; i < count; i++) {
            Row row = Row.create(i);
            row.next = list;
            list = row;
        }
        workload.sink = list;
        workload.ledger.garbage(count, bytes, bytes);
        workload.ledger.heapBytes += heapBytes;
    }
}
