package peer;

import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;

/** Passes its input on, as the model that stands in for it does, and reports its arguments once. */
public class Relay extends BaseRichBolt {
    private final String arguments;
    private OutputCollector collector;

    public Relay(String label, Long size) {
        arguments = label + " " + size;
    }

    public Relay(boolean primitive) {
        arguments = "never";
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        this.collector = collector;
        collector.reportError(new Exception("made with " + arguments));
    }

    @Override
    public void execute(Tuple input) {
        collector.emit(input, input.getValues());
        collector.ack(input);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
}
