package org.apache.storm;

import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.thrift.TException;

/**
 * Comes before Storm's class of this name on the class path, so that a main that makes its own
 * LocalCluster is caught like one that submits. Whatever would end the topology never returns.
 */
public class LocalCluster implements AutoCloseable {
    /** What a submit returns. */
    public static final class LocalTopology extends StormTopology implements AutoCloseable {
        private static final long serialVersionUID = 1;

        @Override
        public void close() {
            waitForEver();
        }
    }

    private volatile boolean submitted;

    public LocalCluster() {
    }

    public LocalTopology submitTopology(String name, Map<String, Object> conf, StormTopology topology) throws TException {
        return submitTopologyWithOpts(name, conf, topology, null);
    }

    public LocalTopology submitTopologyWithOpts(String name, Map<String, Object> conf, StormTopology topology, SubmitOptions options)
            throws TException {
        StormSubmitter.submitTopology(name, conf, topology, options);
        submitted = true;
        return new LocalTopology();
    }

    public void killTopology(String name) {
        close();
    }

    public void killTopologyWithOpts(String name, KillOptions options) {
        close();
    }

    public void shutdown() {
        close();
    }

    @Override
    public void close() {
        if (submitted) {
            waitForEver();
        }
    }

    private static void waitForEver() {
        while (true) {
            LockSupport.park();
        }
    }
}
