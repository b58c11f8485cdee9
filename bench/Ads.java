import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;

/** The ad job on Flink's DataStream API. It runs several times, and only the last, warm run is timed. */
public class Ads {
    private static final int RUNS = 3;
    private static final long WINDOW_MILLIS = 10_000;
    /** The results are written to their file only after the timing. */
    private static final Queue<Tuple4<String, Long, Long, Long>> results = new ConcurrentLinkedQueue<>();

    public static void main(String[] args) throws Exception {
        long millis = 0;
        long cpuNanos = 0;
        for (int run = 0; run < RUNS; run++) {
            results.clear();
            long before = processCpuNanos();
            millis = job(args[0]).execute().getNetRuntime();
            cpuNanos = processCpuNanos() - before;
        }
        List<String> lines = new ArrayList<>(List.of("ad_id,window_start,views,spent"));
        for (Tuple4<String, Long, Long, Long> r : results) {
            lines.add(r.f0 + "," + (r.f1 - r.f1 % WINDOW_MILLIS) + "," + r.f2 + "," + r.f3);
        }
        Files.write(Paths.get(args[1]), lines);
        System.out.println("took " + millis / 1e3 + " " + cpuNanos / 1e9);
    }

    private static long processCpuNanos() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    private static StreamExecutionEnvironment job(String file) {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(1000);
        FileSource<String> source = FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(Paths.get(file).toUri())).build();
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "events")
            .flatMap(Ads::keepView, Types.<Tuple4<String, Long, Long, Long>>TUPLE(Types.STRING, Types.LONG, Types.LONG, Types.LONG))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Tuple4<String, Long, Long, Long>>forMonotonousTimestamps().withTimestampAssigner((view, ignored) -> view.f1))
            .keyBy(view -> view.f0, Types.STRING)
            .window(TumblingEventTimeWindows.of(Duration.ofMillis(WINDOW_MILLIS)))
            .reduce((a, b) -> Tuple4.of(a.f0, a.f1, a.f2 + b.f2, a.f3 + b.f3))
            .map(total -> results.add(total))
            .sinkTo(new DiscardingSink<>());
        return env;
    }

    /** Emits a view's ad, time, count and price. */
    private static void keepView(String line, Collector<Tuple4<String, Long, Long, Long>> out) {
        String[] cells = line.split(",");
        if (cells[4].equals("view")) {
            out.collect(Tuple4.of(cells[2], Long.parseLong(cells[5]), 1L, Long.parseLong(cells[6])));
        }
    }
}
