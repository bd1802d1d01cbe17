package gcbench;

/** The Ellis/Kovac benchmark, as Boehm revised it. */
final class Classic extends Workload {
    private static final int HOLDER_TREE = 0;
    private static final int HOLDER_ARRAY = 1;

    /** A tree this small stays in the sink until the next one comes, since a second store would show in its time. */
    private static final int SMALL_DEPTH = 4;

    private final int stretchDepth;
    private final int longLivedDepth;
    private final int arrayLength;
    private final int minDepth;
    private final int maxDepth;
    private final int depthStep;
    private final int holes;

    private Node tree;
    private double[] array;

    Classic(Request request, Statistics statistics) {
        super(statistics);
        stretchDepth = request.smallNumber("stretch-depth");
        longLivedDepth = request.smallNumber("long-lived-depth");
        arrayLength = request.smallNumber("array-size");
        minDepth = request.smallNumber("min-depth");
        maxDepth = request.smallNumber("max-depth");
        depthStep = request.smallNumber("depth-step");
        holes = request.smallNumber("holes");
    }

    @Override
    String[] holders() {
        return new String[] {"long-lived tree", "long-lived array"};
    }

    private Node withHole(Node node) {
        sink = new Node(null, null, 0, 0);
        return node;
    }

    private Node populateWithHoles(Node node) {
        if (node.depth > 0) {
            node.left = withHole(new Node(null, null, node.depth - 1, 2 * node.label));
            node.right = withHole(new Node(null, null, node.depth - 1, 2 * node.label + 1));
            populateWithHoles(node.left);
            populateWithHoles(node.right);
        }
        return node;
    }

    private Node bottomUpWithHoles(int depth, int label) {
        Node left = depth > 0 ? bottomUpWithHoles(depth - 1, 2 * label) : null;
        Node right = depth > 0 ? bottomUpWithHoles(depth - 1, 2 * label + 1) : null;
        return withHole(new Node(left, right, depth, label));
    }

    private Node topDown(int depth) {
        return holes == 0 ? Node.topDown(depth, 1) : populateWithHoles(withHole(new Node(null, null, depth, 1)));
    }

    private Node bottomUp(int depth) {
        return holes == 0 ? Node.bottomUp(depth, 1) : bottomUpWithHoles(depth, 1);
    }

    private void buildAndDrop(String name, boolean isTopDown, int depth, long trees) {
        phases.begin(name, depth, trees);
        for (long i = 0; i < trees; i++) {
            sink = isTopDown ? topDown(depth) : bottomUp(depth);
            if (depth > SMALL_DEPTH) {
                sink = null;
            }
        }
        long nodes = trees * Node.count(depth) << holes;
        ledger.garbage(nodes, nodes * Node.BYTES, (Node.count(depth) + holes) * Node.BYTES);
        ledger.heapBytes += nodes * sizes.nodeBytes;
        phases.end();
    }

    private void buildLongLived() {
        phases.begin("long-lived-tree", longLivedDepth, 1);
        tree = topDown(longLivedDepth);
        long nodes = Node.count(longLivedDepth);
        ledger.keep(HOLDER_TREE, nodes, nodes * Node.BYTES);
        ledger.garbage(holes * nodes, holes * nodes * Node.BYTES, holes * Node.BYTES);
        ledger.heapBytes += (nodes << holes) * sizes.nodeBytes;
        phases.end();

        phases.begin("long-lived-array", -1, -1);
        array = new double[arrayLength];
        for (int i = 0; i < arrayLength / 2; i++) {
            array[i] = 1.0 / i;
        }
        ledger.keep(HOLDER_ARRAY, 1, (long) arrayLength * Long.BYTES);
        ledger.heapBytes += sizes.arrayBytes((long) arrayLength * Long.BYTES);
        phases.end();
    }

    @Override
    void iterate() {
        buildAndDrop("stretch", false, stretchDepth, 1);
        buildLongLived();
        for (int depth = minDepth; depth <= maxDepth; depth += depthStep) {
            long trees = 2 * Node.count(stretchDepth) / Node.count(depth);
            buildAndDrop("top-down", true, depth, trees);
            buildAndDrop("bottom-up", false, depth, trees);
        }
    }

    @Override
    void reset() {
        tree = null;
        array = null;
        ledger.drop(HOLDER_TREE, ledger.heldBytes[HOLDER_TREE]);
        ledger.drop(HOLDER_ARRAY, ledger.heldBytes[HOLDER_ARRAY]);
    }

    @Override
    long verify() {
        long sum = Node.verify(tree, longLivedDepth, 1);
        for (int i = 0; i < arrayLength / 2; i++) {
            require(array[i] == 1.0 / i, "the long-lived array");
            sum += Double.doubleToRawLongBits(array[i]);
        }
        return sum;
    }
}
