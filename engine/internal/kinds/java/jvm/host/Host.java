package stormtui.host;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;

/**
 * Runs users' Storm classes for stormtui, which keeps the queues and the acking.
 *
 * <p>stormtui writes a token to standard input, and reads a loopback port from standard output.
 * Each connection to that port starts with the token and a request. A run of a jar goes:
 *
 * <pre>
 *   control   stays open for heartbeats, logs and the release of values
 *   capture   calls main, and replies with the topology that it submits
 *   graph     describes the topology that is about to run
 *   bolt      one for each task, as are "spout" and "grouping"; tuples follow on it
 * </pre>
 *
 * <p>The sources keep to Java 8 and Storm 2.2, since they are compiled against the user's own.
 */
public final class Host {
    private static final int BACKLOG = 4096;
    private static final long EXIT_GRACE_MILLIS = 1000;

    private final byte[] token;
    private final Control control = new Control();
    private final Capture capture = new Capture();
    private volatile Graph graph;

    private Host(String token) {
        this.token = token.getBytes(StandardCharsets.UTF_8);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        BufferedReader parent = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream stdout = System.out;
        Host host = new Host(parent.readLine());
        System.setIn(new ByteArrayInputStream(new byte[0]));
        host.control.logs.install();
        ServerSocket server = new ServerSocket(0, BACKLOG, InetAddress.getByName("127.0.0.1"));
        spawn("stormtui-accept", () -> host.accept(server));
        stdout.println("stormtui-host-port " + server.getLocalPort());
        stdout.flush();
        try {
            parent.readLine();
        } finally {
            exit();
        }
    }

    /** Gives users' shutdown hooks a moment, and ends whatever they do. */
    private static void exit() throws InterruptedException {
        spawn("stormtui-exit", () -> System.exit(0));
        Thread.sleep(EXIT_GRACE_MILLIS);
        Runtime.getRuntime().halt(0);
    }

    static Thread spawn(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void accept(ServerSocket server) {
        try {
            while (true) {
                Socket socket = server.accept();
                spawn("stormtui-request", () -> serve(socket));
            }
        } catch (IOException e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private void serve(Socket socket) {
        try (Link link = new Link(socket)) {
            if (!MessageDigest.isEqual(token, link.readRaw(token.length))) {
                return;
            }
            link.next();
            Message request = new Message(Codec.read(link.in));
            try {
                dispatch(link, request);
            } catch (Throwable e) {
                control.logs.flush();
                link.send(Link.FAILED, Failure.describe(e));
            }
        } catch (IOException | Link.Closed e) {
            // stormtui has stopped listening, and knows why.
        }
    }

    private void dispatch(Link link, Message request) throws Exception {
        switch (request.text("op")) {
            case "control":
                control.serve(link);
                break;
            case "capture":
                link.send(Link.REPLY, capture.run(request.text("main"), request.texts("args")));
                break;
            case "load":
                link.send(Link.REPLY, new Loader().load(request));
                break;
            case "graph":
                graph = new Graph(request, control.handles);
                capture.resume();
                link.send(Link.REPLY, null);
                break;
            case "hook":
                new WorkerHook(graph, request).serve(link);
                break;
            case "grouping":
                Router.serveGrouping(graph, request, link);
                break;
            case "spout":
                control.run(new SpoutTask(graph, request, link));
                break;
            case "bolt":
                control.run(new BoltTask(graph, request, link));
                break;
            default:
                throw new Failure("the host has no request " + request.text("op"));
        }
    }
}
