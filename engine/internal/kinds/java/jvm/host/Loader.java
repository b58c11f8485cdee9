package stormtui.host;

import java.io.NotSerializableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.hooks.IWorkerHook;
import org.apache.storm.state.State;
import org.apache.storm.topology.IBasicBolt;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.IStatefulBolt;
import org.apache.storm.topology.IStatefulWindowedBolt;
import org.apache.storm.topology.IWindowedBolt;
import org.apache.storm.topology.TopologyBuilder;

/** Builds the objects that a file describes, and says what is wrong with each that cannot be built. */
final class Loader {
    private final Maker maker = new Maker();
    private final TopologyBuilder builder = new TopologyBuilder();

    /** The reply names each object by its index in the request. */
    Map<String, Object> load(Message request) {
        List<Object> problems = new ArrayList<>();
        List<Object> others = new ArrayList<>();
        List<Message> objects = request.maps("objects");
        for (int i = 0; i < objects.size(); i++) {
            String id = Integer.toString(i);
            try {
                add(id, objects.get(i).text("role"), new Message(objects.get(i).get("with")), others);
            } catch (Maker.Mistake mistake) {
                if (mistake.getMessage() != null) {
                    problems.add(mistake.describe(i));
                }
            }
        }
        return Message.of("components", Description.ofComponents(builder.createTopology()), "others", others, "problems", problems);
    }

    private void add(String id, String role, Message settings, List<Object> others) throws Maker.Mistake {
        Object object = maker.make(settings);
        try {
            if (role.equals("helper")) {
                maker.define(settings.text("id"), object);
            } else if (role.equals("grouping") || role.equals("hook")) {
                Class<?> wanted = role.equals("hook") ? IWorkerHook.class : CustomStreamGrouping.class;
                Map<String, Object> described = Description.ofObject(as(wanted, object));
                described.put("id", id);
                others.add(described);
            } else {
                // One bad component would fail the whole builder, so each is tried alone first.
                TopologyBuilder alone = new TopologyBuilder();
                declare(alone, id, role, object);
                Description.ofComponents(alone.createTopology());
                declare(builder, id, role, object);
            }
        } catch (RuntimeException | LinkageError e) {
            throw refusal(object, e);
        }
    }

    private static Maker.Mistake refusal(Object object, Throwable e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof NotSerializableException) {
                return new Maker.Mistake(Maker.UNFIT, "cannot be sent to a worker: " + cause.getMessage()
                    + " is not Serializable; make the field transient, and set it in prepare or open", "class");
            }
        }
        return Maker.thrown(object.getClass().getName(), e, "class");
    }

    private static <T> T as(Class<T> wanted, Object object) throws Maker.Mistake {
        if (!wanted.isInstance(object)) {
            throw unfit(object, wanted.getSimpleName());
        }
        return wanted.cast(object);
    }

    private static Maker.Mistake unfit(Object object, String wanted) {
        return new Maker.Mistake(Maker.UNFIT, "is a " + object.getClass().getName() + ", which does not implement " + wanted, "class");
    }

    private static void declare(TopologyBuilder to, String id, String role, Object object) throws Maker.Mistake {
        if (!role.equals("bolt")) {
            to.setSpout(id, as(IRichSpout.class, object));
        } else if (object instanceof IRichBolt) {
            to.setBolt(id, (IRichBolt) object);
        } else if (object instanceof IBasicBolt) {
            to.setBolt(id, (IBasicBolt) object);
        } else if (object instanceof IStatefulWindowedBolt) {
            to.setBolt(id, (IStatefulWindowedBolt<? extends State>) object);
        } else if (object instanceof IWindowedBolt) {
            to.setBolt(id, (IWindowedBolt) object);
        } else if (object instanceof IStatefulBolt) {
            to.setBolt(id, (IStatefulBolt<? extends State>) object);
        } else {
            throw unfit(object, "IRichBolt, IBasicBolt, IWindowedBolt or IStatefulBolt");
        }
    }
}
