package dev.probesync.daemon;

import dev.probesync.model.Calls;
import dev.probesync.model.Finding;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.model.Write;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The Prometheus metrics. No label names a Service, so their number does not grow with the cluster. */
public final class Metrics implements Calls {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<List<Object>, AtomicInteger> backends = new ConcurrentHashMap<>();
    private final Map<List<Object>, AtomicInteger> accepted = new ConcurrentHashMap<>();
    private final AtomicInteger down = new AtomicInteger();
    private final AtomicInteger unverifiable = new AtomicInteger();
    private final AtomicInteger leader = new AtomicInteger();
    private final AtomicLong goodPass = new AtomicLong(System.nanoTime());
    private final Counter restores = Counter.builder("probesync.restores")
            .description("Checks put back because the backend did not end healthy.")
            .register(registry);
    private final Timer repairs = Timer.builder("probesync.repair")
            .description("From the decision to write until the live check shows the change.")
            .serviceLevelObjectives(Stream.of(1, 2, 5, 10, 30, 60, 300, 600, 1800)
                    .map(Duration::ofSeconds)
                    .toArray(Duration[]::new))
            .register(registry);

    public Metrics() {
        Gauge.builder("probesync.backends.unverifiable", () -> whileLeading(unverifiable))
                .description("Backends whose pods probesync cannot reach.")
                .register(registry);
        Gauge.builder("probesync.backends.down", () -> whileLeading(down))
                .description("Backends that cannot serve, unless the reason is accepted.")
                .register(registry);
        Gauge.builder("probesync.leader", leader::get)
                .description("1 on the replica that syncs.")
                .register(registry);
        Gauge.builder(
                        "probesync.last.good.pass.age",
                        () -> leader.get() == 0 ? 0 : (System.nanoTime() - goodPass.get()) / 1e9)
                .baseUnit("seconds")
                .description("Time since the leader last read both APIs whole.")
                .register(registry);
        // A counter that is born at 1 shows no increase.
        for (Class<?> kind : Write.class.getPermittedSubclasses()) {
            writes(kind.getSimpleName(), true);
            writes(kind.getSimpleName(), false);
        }
    }

    @Override
    public void count(String api, String method, boolean succeeded) {
        Counter.builder("probesync.api.calls")
                .description("Requests to Kubernetes and Compute.")
                .tags("api", api, "method", method, "result", result(succeeded))
                .register(registry)
                .increment();
    }

    public void wrote(Write write, boolean succeeded) {
        writes(write.kind(), succeeded).increment();
    }

    private Counter writes(String kind, boolean succeeded) {
        return Counter.builder("probesync.writes")
                .description("Writes to checks and to Kubernetes objects.")
                .tags("kind", kind, "result", result(succeeded))
                .register(registry);
    }

    private static String result(boolean succeeded) {
        return succeeded ? "ok" : "error";
    }

    /** What the gauges count of a backend. */
    record Counted(State state, Reason reason, boolean blind, boolean down, boolean accepted) {
        static Counted of(Finding finding) {
            return new Counted(
                    finding.state(),
                    finding.reason(),
                    finding.facts().blind(),
                    finding.down(),
                    finding.accepts(finding.diagnosis()));
        }
    }

    void backends(Counted backend, int step) {
        // Each series of the first has one of the second, so that an alert can subtract them.
        gauge(backends, "probesync.backends", "Backends by state and reason.", backend)
                .addAndGet(step);
        gauge(accepted, "probesync.backends.accepted", "Those of them whose Service accepts the reason.", backend)
                .addAndGet(backend.accepted() ? step : 0);
        down.addAndGet(backend.down() && !backend.accepted() ? step : 0);
        unverifiable.addAndGet(backend.blind() ? step : 0);
    }

    private AtomicInteger gauge(
            Map<List<Object>, AtomicInteger> series, String name, String description, Counted backend) {
        return series.computeIfAbsent(List.of(backend.state(), backend.reason()), _ -> {
            AtomicInteger count = new AtomicInteger();
            Gauge.builder(name, () -> whileLeading(count))
                    .description(description)
                    .tags(
                            "state",
                            backend.state().toString(),
                            "reason",
                            backend.reason().toString())
                    .register(registry);
            return count;
        });
    }

    /** A sync that was under way when the Lease was lost still reports, and the new leader counts that backend too. */
    private int whileLeading(AtomicInteger count) {
        return leader.get() == 0 ? 0 : count.get();
    }

    void restored() {
        restores.increment();
    }

    void repaired(Duration took) {
        repairs.record(took);
    }

    void leading(boolean leading) {
        leader.set(leading ? 1 : 0);
        goodPass();
    }

    void goodPass() {
        goodPass.set(System.nanoTime());
    }

    String scrape() {
        return registry.scrape();
    }
}
