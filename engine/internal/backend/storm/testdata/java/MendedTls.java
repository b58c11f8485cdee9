import java.io.IOException;
import java.net.InetAddress;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import javax.security.auth.Subject;
import org.apache.storm.security.auth.ReqContext;
import org.apache.storm.security.auth.SingleUserPrincipal;
import org.apache.storm.security.auth.tls.ReloadableTsslTransportFactory;
import org.apache.storm.security.auth.tls.TlsTransportPlugin;
import org.apache.storm.thrift.TException;
import org.apache.storm.thrift.TProcessor;
import org.apache.storm.thrift.protocol.TProtocol;
import org.apache.storm.thrift.server.TServer;
import org.apache.storm.thrift.server.TThreadPoolServer;
import org.apache.storm.thrift.transport.TServerSocket;
import org.apache.storm.thrift.transport.TSocket;

/**
 * Nimbus's TLS port, on Storm's own socket. The plugin of Storm 2.8.3 fails every call on Java 17,
 * since it asks for the client's certificate by a method that Java has withdrawn.
 */
public class MendedTls extends TlsTransportPlugin {
    @Override
    public TServer getServer(TProcessor nimbus) throws IOException {
        TServerSocket listener;
        try {
            listener = ReloadableTsslTransportFactory.getServerSocket(type.getPort(conf), 0, InetAddress.getLoopbackAddress(), type, conf);
        } catch (Exception e) {
            throw new IOException(e);
        }
        ((SSLServerSocket) listener.getServerSocket()).setNeedClientAuth(true);
        TProcessor asClient = (in, out) -> {
            ReqContext.context().setSubject(client(in));
            nimbus.process(in, out);
        };
        return new TThreadPoolServer(new TThreadPoolServer.Args(listener).processor(asClient));
    }

    private static Subject client(TProtocol in) throws TException {
        SSLSocket socket = (SSLSocket) ((TSocket) in.getTransport()).getSocket();
        try {
            Subject subject = new Subject();
            subject.getPrincipals().add(new SingleUserPrincipal(socket.getSession().getPeerPrincipal().getName()));
            return subject;
        } catch (SSLPeerUnverifiedException e) {
            throw new TException(e);
        }
    }
}
