/** The work of classic on its modern constants, in one file with no harness. It prints the time of a warm pass. */
final class Plain {
    private static final int STRETCH_DEPTH = 19;
    private static final int LONG_LIVED_DEPTH = 18;
    private static final int ARRAY_LENGTH = 1_000_000;
    private static final int MAX_DEPTH = 12;
    private static final int WARM_UPS = 3;
    private static final int PASSES = 3;

    private static volatile Object sink;
    private static Node tree;
    private static double[] array;

    /** A node of a tree. */
    private static final class Node {
        Node left;
        Node right;
        int depth;
        int label;

        Node(Node left, Node right, int depth, int label) {
            this.left = left;
            this.right = right;
            this.depth = depth;
            this.label = label;
        }
    }

    private Plain() {
    }

    private static Node populate(Node node) {
        if (node.depth > 0) {
            node.left = new Node(null, null, node.depth - 1, 2 * node.label);
            node.right = new Node(null, null, node.depth - 1, 2 * node.label + 1);
            populate(node.left);
            populate(node.right);
        }
        return node;
    }

    private static Node make(int depth, int label) {
        Node left = depth > 0 ? make(depth - 1, 2 * label) : null;
        Node right = depth > 0 ? make(depth - 1, 2 * label + 1) : null;
        return new Node(left, right, depth, label);
    }

    private static long nodes(int depth) {
        return (2L << depth) - 1;
    }

    private static void pass() {
        sink = make(STRETCH_DEPTH, 1);
        sink = null;
        tree = populate(new Node(null, null, LONG_LIVED_DEPTH, 1));
        array = new double[ARRAY_LENGTH];
        for (int i = 0; i < ARRAY_LENGTH / 2; i++) {
            array[i] = 1.0 / i;
        }
        for (int depth = 2; depth <= MAX_DEPTH; depth += 2) {
            long trees = 2 * nodes(STRETCH_DEPTH) / nodes(depth);
            for (long i = 0; i < trees; i++) {
                sink = populate(new Node(null, null, depth, 1));
            }
            for (long i = 0; i < trees; i++) {
                sink = make(depth, 1);
            }
        }
    }

    public static void main(String[] arguments) {
        long totalNs = 0;
        for (int i = 0; i < WARM_UPS + PASSES; i++) {
            tree = null;
            array = null;
            long startNs = System.nanoTime();
            pass();
            totalNs += i < WARM_UPS ? 0 : System.nanoTime() - startNs;
        }
        System.out.println(totalNs / PASSES);
    }
}
