package stormtui.host;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.generated.ClusterSummary;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.NimbusSummary;
import org.apache.storm.generated.NotAliveException;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.utils.NimbusClient;

/**
 * Calls a main with a stand-in for Nimbus, so that what it submits reaches no cluster.
 *
 * <p>main is held inside its submit until the topology runs here, and then goes on, since it may
 * feed a spout. Its next call to Nimbus, to poll or to kill, never returns. A main that could
 * go on to System.exit is held for good.
 */
final class Capture {
    /** The name of a method called "exit", as a class file holds it. */
    private static final String EXIT_CONSTANT = "\\x01\\x00\\x04exit";

    private final CompletableFuture<Map<String, Object>> submitted = new CompletableFuture<>();
    private final CountDownLatch running = new CountDownLatch(1);

    Map<String, Object> run(String className, List<String> args) throws ReflectiveOperationException, InterruptedException {
        Method main = findMain(className);
        Object nimbus = Proxy.newProxyInstance(Capture.class.getClassLoader(), new Class<?>[] {Nimbus.Iface.class},
            (proxy, method, arguments) -> answer(method.getName(), arguments));
        // It is never closed: no client in this JVM is to find a real Nimbus.
        new NimbusClient.LocalOverride((Nimbus.Iface) nimbus);
        Host.spawn("main", () -> call(main, args));
        try {
            return submitted.get();
        } catch (ExecutionException e) {
            throw new Failure(className + " " + e.getCause().getMessage());
        }
    }

    private static Method findMain(String className) {
        try {
            Method main = Class.forName(className, false, Capture.class.getClassLoader()).getMethod("main", String[].class);
            if (Modifier.isStatic(main.getModifiers())) {
                main.setAccessible(true);
                return main;
            }
        } catch (ClassNotFoundException e) {
            throw new Failure("no jar has the class " + className);
        } catch (NoSuchMethodException e) {
            // It is reported below.
        }
        throw new Failure(className + " has no public static void main(String[])");
    }

    private void call(Method main, List<String> args) {
        String outcome = "returned without submitting a topology";
        try {
            main.invoke(null, (Object) args.toArray(new String[0]));
        } catch (ReflectiveOperationException | LinkageError e) {
            outcome = "threw " + Failure.describe(e);
            if (submitted.isDone()) {
                System.err.println("main " + outcome);
            }
        }
        submitted.completeExceptionally(new Failure(outcome));
    }

    private Object answer(String call, Object[] args) throws InterruptedException, IOException, NotAliveException {
        if (submitted.isDone()) {
            afterSubmit(call);
        }
        switch (call) {
            case "getLeader":
                return new NimbusSummary("localhost", 0, 0, true, "stormtui");
            case "getClusterInfo":
                return new ClusterSummary(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            case "getTopologySummaries":
                return new ArrayList<>();
            case "getNimbusConf":
                return "{}";
            case "isTopologyNameAllowed":
                return true;
            case "beginFileUpload":
                return "stormtui";
            case "uploadChunk":
            case "finishFileUpload":
                return null;
            case "killTopology":
            case "killTopologyWithOpts":
                throw new NotAliveException(args[0] + " is not alive");
            case "submitTopology":
            case "submitTopologyWithOpts":
                SubmitOptions options = args.length > 4 ? (SubmitOptions) args[4] : null;
                submitted.complete(Description.ofSubmission((String) args[0], (String) args[2], (StormTopology) args[3], options));
                running.await();
                if (mayExit()) {
                    waitForEver();
                }
                return null;
            default:
                throw new UnsupportedOperationException("main calls Nimbus's " + call + ", and under stormtui it has no cluster to ask");
        }
    }

    private static void afterSubmit(String call) {
        if (Logs.TASK.get() != 0) {
            throw new UnsupportedOperationException("a task calls Nimbus's " + call + ", and under stormtui it has no cluster to ask");
        }
        System.out.println("main is held at its call of Nimbus's " + call + "; only the first topology that it submits runs");
        waitForEver();
    }

    /** Lets main go on from its submit. */
    void resume() {
        running.countDown();
    }

    /** Reports whether a class on this thread's stack calls System.exit anywhere, which would end the tasks too. */
    private static boolean mayExit() throws IOException {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (name.matches("(java|jdk|sun|com\\.sun|stormtui)\\..*|org\\.apache\\.storm\\.StormSubmitter")) {
                continue;
            }
            try (InputStream file = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                if (file != null && new Scanner(file, "ISO-8859-1").findWithinHorizon(EXIT_CONSTANT, 0) != null) {
                    return true;
                }
            }
        }
        return false;
    }

    private static void waitForEver() {
        while (true) {
            LockSupport.park();
        }
    }
}
