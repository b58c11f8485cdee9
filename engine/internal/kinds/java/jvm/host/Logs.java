package stormtui.host;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UnsupportedEncodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes the place of System.out and System.err, where Log4j's simple logger also writes, and sends
 * each line as a log of the task whose thread wrote it. A stack trace joins the line before it.
 */
final class Logs {
    /** The task of this thread and of those that it starts, or 0. */
    static final InheritableThreadLocal<Integer> TASK = new InheritableThreadLocal<Integer>() {
        @Override
        protected Integer initialValue() {
            return 0;
        }
    };

    private static final int LONGEST = 16 << 10;
    private static final int LINES_PER_SECOND = 2000;
    private static final Pattern RECORD = Pattern.compile("(TRACE|DEBUG|INFO|WARN|ERROR|FATAL) (\\S+) (.*)", Pattern.DOTALL);
    private static final Pattern TRACE_LINE = Pattern.compile("\\t.*|Caused by: .*| [\\w.$]+(Exception|Error)\\b.*");
    /** The client logs its conf and a password, and the rest speak of daemons that are not here. */
    private static final Pattern CHATTER = Pattern.compile("org\\.apache\\.storm\\.(StormSubmitter|topology\\.WindowedBoltExecutor|(shade|utils|validation|windowing|dependency|security)\\..*)");

    private final Map<Integer, Integer> linesThisSecond = new HashMap<>();
    private long second;
    private Link link;
    /** The last record, which is held back in case a stack trace follows. */
    private StringBuilder held;
    private int heldTask;
    private String heldLevel;

    void install() throws UnsupportedEncodingException {
        System.setOut(new PrintStream(new Lines("OUT"), true, "UTF-8"));
        System.setErr(new PrintStream(new Lines("WARN"), true, "UTF-8"));
        Runtime.getRuntime().addShutdownHook(new Thread(this::flush));
    }

    synchronized void sendTo(Link control) {
        link = control;
    }

    synchronized void flush() {
        sendHeld();
        long now = System.nanoTime() / 1_000_000_000;
        if (now == second) {
            return;
        }
        second = now;
        linesThisSecond.forEach((task, lines) -> {
            if (lines > LINES_PER_SECOND) {
                send(task, "WARN", (lines - LINES_PER_SECOND) + " more lines of its output and log are not shown");
            }
        });
        linesThisSecond.clear();
    }

    private synchronized void add(String level, String line) {
        int task = TASK.get();
        if (held != null && task == heldTask && held.length() < LONGEST && TRACE_LINE.matcher(line).matches()) {
            held.append('\n').append(line.replace("\t", "  "));
            return;
        }
        sendHeld();
        if (linesThisSecond.merge(task, 1, Integer::sum) > LINES_PER_SECOND) {
            return;
        }
        heldTask = task;
        Matcher record = RECORD.matcher(line);
        if (level.equals("OUT") || !record.matches()) {
            heldLevel = level;
            held = new StringBuilder(line);
        } else if (!record.group(1).equals("INFO") || !CHATTER.matcher(record.group(2)).matches()) {
            heldLevel = record.group(1);
            held = new StringBuilder(record.group(3));
        }
    }

    private void sendHeld() {
        if (held != null) {
            send(heldTask, heldLevel, held.toString());
            held = null;
        }
    }

    private void send(int task, String level, String text) {
        if (link != null) {
            link.send(Link.LOG, Arrays.asList(task, level, text));
        }
    }

    /** Gathers each thread's bytes into lines. */
    private final class Lines extends OutputStream {
        private final String level;
        private final ThreadLocal<ByteArrayOutputStream> lines = ThreadLocal.withInitial(ByteArrayOutputStream::new);

        Lines(String level) {
            this.level = level;
        }

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            ByteArrayOutputStream line = lines.get();
            for (int i = offset; i < offset + length; i++) {
                boolean ends = bytes[i] == '\n' || bytes[i] == '\r';
                if (!ends && line.size() < LONGEST) {
                    line.write(bytes[i]);
                } else if (ends && line.size() > 0) {
                    add(level, new String(line.toByteArray(), StandardCharsets.UTF_8));
                    line.reset();
                }
            }
        }
    }
}
