package stormtui.host;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.utils.Utils;

/** The ZooKeeper in which Trident keeps its batches. Storm's client jars hold a whole server. */
final class TridentStore {
    private static final int TICK_MILLIS = 2000;

    private TridentStore() {
    }

    /** Without servers of its own, Trident would write to those of the cluster in storm.yaml. */
    static boolean isNeeded(StormTopology topology, Map<String, Object> conf) {
        return conf.get(Config.TRANSACTIONAL_ZOOKEEPER_SERVERS) == null
            && topology.get_spouts().keySet().stream().anyMatch(id -> id.startsWith("$mastercoord-"));
    }

    /** Starts it on loopback, and returns its port. */
    static int start() throws IOException, InterruptedException {
        File dir = Files.createTempDirectory("stormtui-trident-").toFile();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(dir)));
        System.setProperty("zookeeper.maxCnxns", "0");
        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.preAllocSize", "1024");
        ServerCnxnFactory server = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 0);
        server.startup(new ZooKeeperServer(dir, dir, TICK_MILLIS));
        return server.getLocalPort();
    }

    private static void delete(File dir) {
        try {
            Utils.forceDelete(dir.getPath());
        } catch (IOException e) {
            System.err.println("cannot remove " + dir + ": " + e);
        }
    }
}
