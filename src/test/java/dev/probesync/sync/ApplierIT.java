package dev.probesync.sync;

import static dev.probesync.sim.base.Json.obj;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.probesync.compute.GoogleCompute;
import dev.probesync.model.Calls;
import dev.probesync.model.Check;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Failure;
import dev.probesync.model.Protocol;
import dev.probesync.model.Timings;
import dev.probesync.model.Write;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.ComputeApi;
import dev.probesync.sim.compute.ComputeServer;
import dev.probesync.sim.compute.Fault;
import dev.probesync.sim.compute.Ref;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A replica can lose the Lease during any wait, so leadership counts only just before a patch is sent. */
class ApplierIT {
    private static final Check OLD = new Check(Protocol.HTTP, null, "/old", null, new Timings(5, 5, 2, 2));
    private static final Write PATCH =
            new Write.PatchHealthCheck(new ComputeId(null, "ours"), OLD, OLD.withPath("/new"), null, false);

    @AutoClose
    private final Timeline timeline = Timeline.wall(1);

    private final Compute project = new Compute(timeline);
    private final ComputeApi api = new ComputeApi(project, timeline, (service, group) -> List.of());

    @AutoClose
    private final ComputeServer server = new ComputeServer(api);

    @BeforeEach
    void ourCheck() {
        project.put(
                Compute.Author.PERSON,
                Ref.check(Ref.GLOBAL, "ours"),
                obj(
                        "type",
                        "HTTP",
                        "httpHealthCheck",
                        obj("portSpecification", "USE_SERVING_PORT", "requestPath", "/old")));
    }

    private dev.probesync.compute.Compute client(int callsPerMinute) {
        var limits = new GoogleCompute.Limits(
                callsPerMinute, Duration.ofMillis(20), Duration.ofSeconds(20), Duration.ofMinutes(1));
        return new GoogleCompute.Client(URI.create(server.endpoint()), limits, Calls.UNCOUNTED)
                .in(Ref.PROJECT, Ref.PROJECT);
    }

    private static void patch(dev.probesync.compute.Compute compute, BooleanSupplier leader) {
        new Applier(null, compute, leader, (write, succeeded) -> {}).make(PATCH);
    }

    @Test
    void leadershipIsNotAskedBeforeTheWaitInTheRateLimiter() {
        var compute = client(1);
        compute.firewalls();
        AtomicInteger asked = new AtomicInteger();
        Thread waiting = new Thread(() -> assertThatThrownBy(() -> patch(compute, () -> asked.incrementAndGet() > 0)));
        waiting.setDaemon(true);

        waiting.start();
        Machine.await("the wait", Duration.ofSeconds(20), () -> waiting.getState() == Thread.State.TIMED_WAITING);

        assertThat(asked).hasValue(0);
        assertThat(project.writes(Compute.Author.AGENT)).isEmpty();
        waiting.interrupt();
    }

    @Test
    void aReplicaThatLosesTheLeadWhileItWaitsSendsNoPatch() {
        api.failNext(1, "patch", Fault.TOO_MANY_REQUESTS);

        assertThatThrownBy(() -> patch(client(100), () -> api.calls().isEmpty()))
                .isInstanceOfSatisfying(Failure.class, e -> assertThat(e.kind()).isEqualTo(Failure.Kind.STANDBY));

        assertThat(api.calls()).map(ComputeApi.Call::status).containsExactly(429);
        assertThat(project.writes(Compute.Author.AGENT)).isEmpty();
    }
}
