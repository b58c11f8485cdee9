package stormtui.host;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;

/** A failure whose message says it all, so that no stack trace is shown. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MOST_LINES = 60;

    Failure(String message) {
        super(message);
    }

    /** Returns what the user's code threw, without reflection's wrapper. */
    static Throwable cause(Throwable e) {
        boolean wraps = e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError;
        return wraps && e.getCause() != null ? cause(e.getCause()) : e;
    }

    /** Returns the message and the stack trace, without the host's own frames. */
    static String describe(Throwable e) {
        if (e instanceof Failure) {
            return e.getMessage();
        }
        StringWriter trace = new StringWriter();
        cause(e).printStackTrace(new PrintWriter(trace));
        StringBuilder kept = new StringBuilder();
        int lines = 0;
        for (String line : trace.toString().split("\\R")) {
            boolean ours = line.matches("\\s+at (stormtui\\.host|(java\\.base/)?(jdk\\.internal\\.reflect|java\\.lang\\.(reflect|Thread)))\\..*");
            if (!ours && (lines++ < MOST_LINES || line.startsWith("Caused by"))) {
                kept.append(line.replace("\t", "  ")).append('\n');
            }
        }
        return kept.toString().trim();
    }
}
