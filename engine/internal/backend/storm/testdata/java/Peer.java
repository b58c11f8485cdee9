import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** What the tests need done in Java. */
public class Peer {
    private static final char[] PASSWORD = "keystore-secret".toCharArray();

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "keystores" -> keystores(args[1], args[2], Path.of(args[3]));
            case "submit" -> submit(Integer.parseInt(args[1]), args[2], args[3]);
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.exit(0);
    }

    /** Turns PEM files into the stores that Nimbus reads. */
    private static void keystores(String ca, String server, Path dir) throws Exception {
        String[] blocks = Files.readString(Path.of(server)).split("-----[A-Z ]+-----");
        Base64.Decoder base64 = Base64.getMimeDecoder();
        CertificateFactory x509 = CertificateFactory.getInstance("X.509");
        Certificate own = x509.generateCertificate(new java.io.ByteArrayInputStream(base64.decode(blocks[3])));
        KeyStore keys = KeyStore.getInstance("JKS");
        keys.load(null, null);
        keys.setKeyEntry("server", KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(base64.decode(blocks[1]))),
            PASSWORD, new Certificate[] {own});
        keys.store(new FileOutputStream(dir.resolve("keys.jks").toFile()), PASSWORD);
        KeyStore trust = KeyStore.getInstance("JKS");
        trust.load(null, null);
        trust.setCertificateEntry("ca", x509.generateCertificate(new FileInputStream(ca)));
        trust.store(new FileOutputStream(dir.resolve("trust.jks").toFile()), PASSWORD);
    }

    /** Submits a topology the way that Storm's own users do. */
    private static void submit(int port, String jar, String fluxFile) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout(), 2);
        builder.setBolt("count", new TestWordCounter(), 2).setNumTasks(4).fieldsGrouping("words", new Fields("word"));
        Config conf = new Config();
        conf.setMaxSpoutPending(50);
        conf.putAll(Map.of("nimbus.seeds", List.of("127.0.0.1"), "nimbus.thrift.port", port, "db.password", "hunter2"));
        System.setProperty("storm.jar", jar);
        StormSubmitter.submitTopology("from-java", conf, builder.createTopology());
        Foreign.submit(Map.of("nimbus.seeds", List.of("127.0.0.1"), "nimbus.thrift.port", port), fluxFile);
    }
}
