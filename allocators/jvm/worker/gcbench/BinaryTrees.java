package gcbench;

/** binary-trees, by the rules of the Computer Language Benchmarks Game. */
final class BinaryTrees extends Workload {
    private static final int MIN_DEPTH = 4;
    private static final int PAIR_BYTES = 16;

    /** A node that holds two references and nothing else. */
    static final class Pair {
        final Pair left;
        final Pair right;

        Pair(Pair left, Pair right) {
            this.left = left;
            this.right = right;
        }
    }

    private final int maxDepth;
    private Pair longLived;
    private long checkSum;
    private long expectedSum;

    BinaryTrees(Request request, Statistics statistics) {
        super(statistics);
        maxDepth = request.smallNumber("depth");
    }

    @Override
    String[] holders() {
        return new String[] {"long-lived tree"};
    }

    private static Pair build(int depth) {
        if (depth == 0) {
            return new Pair(null, null);
        }
        Pair left = build(depth - 1);
        Pair right = build(depth - 1);
        return new Pair(left, right);
    }

    private static long count(Pair pair) {
        return pair.left == null ? 1 : 1 + count(pair.left) + count(pair.right);
    }

    private void endPhase(Phases.Phase phase, long check) {
        phase.check = check;
        checkSum += check;
        expectedSum += phase.trees * Node.count((int) phase.depth);
        phases.end();
    }

    private long buildCheckAndDrop(int depth) {
        Pair tree = build(depth);
        sink = tree;
        long check = count(tree);
        sink = null;
        return check;
    }

    private void buildAndDrop(String name, int depth, long trees) {
        Phases.Phase phase = phases.begin(name, depth, trees);
        long check = 0;
        for (long i = 0; i < trees; i++) {
            check += buildCheckAndDrop(depth);
        }
        long pairs = trees * Node.count(depth);
        ledger.garbage(pairs, pairs * PAIR_BYTES, Node.count(depth) * PAIR_BYTES);
        ledger.heapBytes += pairs * sizes.pairBytes;
        endPhase(phase, check);
    }

    @Override
    void iterate() {
        buildAndDrop("stretch", maxDepth + 1, 1);

        phases.begin("long-lived-tree", maxDepth, -1);
        longLived = build(maxDepth);
        ledger.keep(0, Node.count(maxDepth), Node.count(maxDepth) * PAIR_BYTES);
        ledger.heapBytes += Node.count(maxDepth) * sizes.pairBytes;
        phases.end();

        for (int depth = MIN_DEPTH; depth <= maxDepth; depth += 2) {
            buildAndDrop("trees", depth, 1L << maxDepth - depth + MIN_DEPTH);
        }
        Phases.Phase phase = phases.begin("long-lived-check", maxDepth, 1);
        endPhase(phase, count(longLived));
    }

    @Override
    void reset() {
        longLived = null;
        checkSum = 0;
        expectedSum = 0;
        ledger.drop(0, ledger.liveBytes);
    }

    @Override
    long verify() {
        require(checkSum == expectedSum, "a tree");
        return checkSum;
    }
}
