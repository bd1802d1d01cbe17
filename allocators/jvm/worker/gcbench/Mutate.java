package gcbench;

/** Keeps a large tree and replaces its subtrees, so that old nodes come to point to young ones. */
final class Mutate extends Workload {
    private static final int SPINE_DEPTH_MARK = 99;
    private static final int BELOW_4_KIB = 1 << 7;

    private final int subtrees;
    private final int treeDepth;
    private final int garbage;
    private final long replacements;
    private final Generator random;
    private final Node root;

    /** Of the subtrees' roots. */
    private int labelSum;

    Mutate(Request request, long seed, Statistics statistics) {
        super(statistics);
        subtrees = request.smallNumber("subtrees");
        treeDepth = request.smallNumber("tree-depth");
        garbage = request.smallNumber("garbage");
        replacements = request.number("cycles") * ((subtrees * request.number("share") + 99) / 100);
        random = new Generator(seed);
        root = build(1);
    }

    @Override
    String[] holders() {
        return new String[] {"tree"};
    }

    private Node newSubtree() {
        int label = random.nextInt();
        labelSum += label;
        ledger.keep(0, Node.count(treeDepth), Node.count(treeDepth) * Node.BYTES);
        ledger.heapBytes += Node.count(treeDepth) * sizes.nodeBytes;
        return Node.bottomUp(treeDepth, label);
    }

    private Node build(int number) {
        if (number >= subtrees) {
            return newSubtree();
        }
        Node left = build(2 * number);
        Node right = build(2 * number + 1);
        ledger.keep(0, 1, Node.BYTES);
        return new Node(left, right, SPINE_DEPTH_MARK, number);
    }

    private void replaceSubtree(int number) {
        Node fresh = newSubtree();
        Node parent = root;
        for (int bit = 30 - Integer.numberOfLeadingZeros(number); bit > 0; bit--) {
            parent = (number >> bit & 1) == 0 ? parent.left : parent.right;
        }
        if ((number & 1) == 0) {
            labelSum -= parent.left.label;
            parent.left = fresh;
        } else {
            labelSum -= parent.right.label;
            parent.right = fresh;
        }
        ledger.drop(0, Node.count(treeDepth) * Node.BYTES);
    }

    private void makeGarbage() {
        for (int i = 0; i < garbage; i++) {
            int bits = random.nextInt();
            int bytes = Blocks.mixedBytes(bits | BELOW_4_KIB);
            sink = Blocks.create(bytes, bits);
            ledger.garbage(1, bytes, bytes);
            ledger.heapBytes += sizes.arrayBytes(bytes);
        }
    }

    @Override
    void iterate() {
        for (long left = replacements; left > 0; left--) {
            replaceSubtree(subtrees + random.below(subtrees));
            makeGarbage();
        }
    }

    @Override
    void reset() {
    }

    private int sumLabels(Node node, int number) {
        if (number >= subtrees) {
            return node.label;
        }
        return sumLabels(node.left, 2 * number) + sumLabels(node.right, 2 * number + 1);
    }

    private long verify(Node node, int number) {
        require(node != null, "the tree");
        if (number >= subtrees) {
            return Node.verify(node, treeDepth, node.label);
        }
        require(node.depth == SPINE_DEPTH_MARK && node.label == number, "the tree");
        return verify(node.left, 2 * number) + verify(node.right, 2 * number + 1);
    }

    @Override
    long verify() {
        long sum = verify(root, 1);
        require(sumLabels(root, 1) == labelSum, "the tree");
        return sum;
    }
}
