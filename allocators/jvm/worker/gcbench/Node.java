package gcbench;

/** A node of a complete binary tree. It records its place, so that damage is noticed. */
final class Node {
    /** As the C workloads count it. */
    static final int BYTES = 24;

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

    static long count(int depth) {
        return (2L << depth) - 1;
    }

    static Node topDown(int depth, int label) {
        Node root = new Node(null, null, depth, label);
        if (depth > 0) {
            populate(root, depth, label);
        }
        return root;
    }

    private static void populate(Node node, int depth, int label) {
        node.left = new Node(null, null, depth - 1, 2 * label);
        node.right = new Node(null, null, depth - 1, 2 * label + 1);
        if (depth > 1) {
            populate(node.left, depth - 1, 2 * label);
            populate(node.right, depth - 1, 2 * label + 1);
        }
    }

    /** The children are named first, since Java allocates an object before it works out the arguments. */
    static Node bottomUp(int depth, int label) {
        if (depth == 0) {
            return new Node(null, null, 0, label);
        }
        Node left = bottomUp(depth - 1, 2 * label);
        Node right = bottomUp(depth - 1, 2 * label + 1);
        return new Node(left, right, depth, label);
    }

    /** Returns the tree sum, or ends the fork if a node is not as it was built. */
    static long verify(Node node, int depth, int label) {
        Workload.require(node != null && node.depth == depth && node.label == label, "a tree");
        long sum = (label & Generator.LOW_32) + ((long) depth << 32);
        if (depth == 0) {
            Workload.require(node.left == null && node.right == null, "a leaf");
            return sum;
        }
        return sum + verify(node.left, depth - 1, 2 * label) + verify(node.right, depth - 1, 2 * label + 1);
    }
}
