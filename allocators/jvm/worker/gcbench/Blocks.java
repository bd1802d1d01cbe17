package gcbench;

/** Blocks without references, stamped at both ends. No Java workload has one that fills a page. */
final class Blocks {
    private static final int LEAST_BYTES = 16;

    private Blocks() {
    }

    static byte[] create(int bytes, int tag) {
        byte[] block = new byte[bytes];
        block[0] = (byte) tag;
        block[1] = (byte) (tag >>> 8);
        block[2] = (byte) (tag >>> 16);
        block[3] = (byte) (tag >>> 24);
        block[bytes - 1] = (byte) tag;
        return block;
    }

    static boolean isIntact(byte[] block, int bytes, int tag) {
        int found = block[0] & 0xff | (block[1] & 0xff) << 8 | (block[2] & 0xff) << 16 | block[3] << 24;
        return block.length == bytes && found == tag && block[bytes - 1] == (byte) tag;
    }

    static int mixedBytes(int bits) {
        int least = LEAST_BYTES << Integer.numberOfTrailingZeros(bits | 1 << 9);
        return least + (least * (bits >>> 16) >>> 16);
    }
}
