package gcbench;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Sends the records of the worker protocol to the driver. */
final class Records {
    /** Made beforehand, since there will be no room to make it. */
    private static final byte[] EXHAUSTED = encode("fail\tstatus=oom\tmessage=the heap is exhausted");
    private static OutputStream out = System.err;

    private Records() {
    }

    static void open(long descriptor) throws IOException {
        out = new FileOutputStream("/proc/self/fd/" + descriptor, true);
    }

    static void send(String record) {
        write(encode(record));
    }

    /** Ends the process, from any thread. The result is there to be thrown, for the compiler's sake. */
    static Error fail(String status, String message) {
        return end(encode("fail\tstatus=" + status + "\tmessage=" + message));
    }

    static Error failExhausted() {
        return end(EXHAUSTED);
    }

    private static Error end(byte[] record) {
        write(record);
        Runtime.getRuntime().halt(1);
        return new AssertionError();
    }

    private static byte[] encode(String record) {
        return (record.replace('\n', ' ') + "\n").getBytes(StandardCharsets.UTF_8);
    }

    private static void write(byte[] record) {
        try {
            out.write(record);
        } catch (IOException driverIsGone) {
            Runtime.getRuntime().halt(1);
        }
    }
}
