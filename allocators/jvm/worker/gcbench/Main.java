package gcbench;

import java.io.IOException;

/** The Java worker, for HotSpot and for ART. It speaks the protocol of docs/protocol.md. */
public final class Main {
    private static final int PROTOCOL = 1;

    private Main() {
    }

    private static void endOnAnyFailure() {
        Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable cause) {
                if (cause instanceof OutOfMemoryError) {
                    throw Records.failExhausted();
                }
                throw Records.fail("crashed", cause.toString());
            }
        });
    }

    /** Runs the request that the arguments make. */
    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Request request = new Request(arguments);
        if (request.text("fd") == null) {
            throw Records.fail("refused", "this program is started by gcbench");
        }
        Records.open(request.number("fd"));
        endOnAnyFailure();
        Statistics statistics = Statistics.ofThisRuntime();
        Records.send("hello\tprotocol=" + PROTOCOL + "\tbackend=" + statistics.name()
            + "\tpid=" + Usage.status("Tgid"));
        statistics.describe();
        if (request.text("workload") == null) {
            Records.send("traits\tcollects=1\tmoves=1");
        } else {
            new Measurement(request, statistics).run();
        }
        Records.send("done");
        // An orderly exit would wait for a concurrent collector.
        Runtime.getRuntime().halt(0);
    }
}
