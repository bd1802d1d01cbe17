package gcbench;

/** A short-lived block in a list. Its four kinds have the sizes of the C workload's: 32, 48, 64 and 80 bytes. */
class Row {
    static final int KINDS = 4;

    Row next;
    long word1;
    long word2;
    long word3;

    /** 48 bytes. */
    static class Wider extends Row {
        long word4;
        long word5;
    }

    /** 64 bytes. */
    static class WiderStill extends Wider {
        long word6;
        long word7;
    }

    /** 80 bytes. */
    static final class Widest extends WiderStill {
        long word8;
        long word9;
    }

    static int bytes(int index) {
        return 32 + 16 * (index % KINDS);
    }

    static Row create(int index) {
        switch (index % KINDS) {
            case 0:
                return new Row();
            case 1:
                return new Wider();
            case 2:
                return new WiderStill();
            default:
                return new Widest();
        }
    }
}
