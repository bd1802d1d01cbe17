package gcbench;

import java.util.HashMap;
import java.util.Map;

/** What the driver asks for. The keys after "--" have become the runtime's own flags already. */
final class Request {
    private final Map<String, String> values = new HashMap<>();

    Request(String[] arguments) {
        for (String argument : arguments) {
            int equals = argument.indexOf('=');
            if (equals < 0) {
                break;
            }
            values.put(argument.substring(0, equals), argument.substring(equals + 1));
        }
    }

    /** Null if it was not given. */
    String text(String name) {
        return values.get(name);
    }

    /** 0 if it was not given. */
    long number(String name) {
        return values.containsKey(name) ? Long.parseLong(values.get(name)) : 0;
    }

    int smallNumber(String name) {
        if (number(name) > Integer.MAX_VALUE - Long.BYTES) {
            throw Records.fail("unsupported", "--" + name + " is beyond what a Java array can hold");
        }
        return (int) number(name);
    }
}
