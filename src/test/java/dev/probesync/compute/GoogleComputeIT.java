package dev.probesync.compute;

import static dev.probesync.sim.base.Json.obj;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.probesync.model.Calls;
import dev.probesync.model.Check;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Failure;
import dev.probesync.model.HealthCheck;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

/** Google's real client against the emulator. */
class GoogleComputeIT {
    private static final Duration QUOTA_PERIOD = Duration.ofSeconds(3);
    private static final ComputeId ID = new ComputeId(null, "ours");
    private static final Check OLD = new Check(Protocol.HTTP, null, "/old", "old.example.com", new Timings(5, 5, 2, 2));
    private static final Write.PatchHealthCheck PATCH =
            new Write.PatchHealthCheck(ID, OLD, OLD.withPath("/new"), null, false);

    @AutoClose
    private final Timeline timeline = Timeline.wall(1);

    private final Compute project = new Compute(timeline);
    private final ComputeApi api = new ComputeApi(project, timeline, (service, group) -> List.of());

    @AutoClose
    private final ComputeServer server = new ComputeServer(api);

    private dev.probesync.compute.Compute compute = client(10_000, Duration.ofSeconds(20));

    private dev.probesync.compute.Compute client(int callsPerMinute, Duration timeout) {
        var limits = new GoogleCompute.Limits(callsPerMinute, Duration.ofMillis(20), timeout, QUOTA_PERIOD);
        return new GoogleCompute.Client(URI.create(server.endpoint()), limits, Calls.UNCOUNTED)
                .in(Ref.PROJECT, Ref.PROJECT);
    }

    @BeforeEach
    void ourCheck() {
        put(Ref.GLOBAL, "ours");
    }

    private void put(String scope, String name) {
        ObjectNode block =
                obj("portSpecification", "USE_SERVING_PORT", "requestPath", "/old", "host", "old.example.com");
        project.put(Compute.Author.PERSON, Ref.check(scope, name), obj("type", "HTTP", "httpHealthCheck", block));
    }

    private List<ComputeApi.Call> patches() {
        return api.calls().stream()
                .filter(call -> call.method().endsWith("patch"))
                .toList();
    }

    private static void fails(Runnable call, Failure.Kind kind, String words) {
        Failure failure = catchThrowableOfType(Failure.class, call::run);
        assertThat(failure).hasMessageContaining(words);
        assertThat(failure.kind()).isEqualTo(kind);
    }

    @Test
    void listsEveryPageAndScopeOfWhatMatches() {
        IntStream.range(0, 1100).forEach(i -> put(i % 2 == 0 ? Ref.GLOBAL : Ref.REGION, "many-" + i));

        List<HealthCheck> checks = compute.healthChecks("name eq \"(many-.*|none-.*)\"", scope -> {});

        assertThat(checks)
                .map(HealthCheck::id)
                .hasSize(1100)
                .doesNotHaveDuplicates()
                .contains(new ComputeId("us-central1", "many-1"));
        assertThat(api.calls()).hasSize(3);
    }

    @Test
    void aPartialListNamesWhatItLacks() {
        api.unreachable(Ref.REGION);
        List<String> lacking = new ArrayList<>();

        compute.healthChecks("", lacking::add);
        compute.backendServices("", lacking::add);

        assertThat(lacking).containsExactly(Ref.REGION, Ref.REGION);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"INVALID", "HANG", "QUOTA_PROJECT", "SERVICE_CONTROLS"})
    void retriesAWriteUnderOneRequestId(Fault fault) {
        api.failNext(2, "patch", fault);

        compute.patch(PATCH, () -> {});

        assertThat(patches()).hasSize(3);
        assertThat(patches().stream().map(ComputeApi.Call::requestId).distinct())
                .singleElement()
                .isNotEqualTo("");
        assertThat(project.writes(Compute.Author.AGENT)).hasSize(1);
        assertThat(compute.healthCheck(ID).check()).isEqualTo(PATCH.to());
    }

    @Test
    void aListThatRepeatsItsPageFails() {
        api.repeatPages();

        fails(() -> compute.healthChecks("name eq \".*\"", scope -> {}), Failure.Kind.TRANSIENT, "the same page twice");
        fails(
                () -> compute.backendServices("name eq \".*\"", scope -> {}),
                Failure.Kind.TRANSIENT,
                "the same page twice");
        fails(compute::firewalls, Failure.Kind.TRANSIENT, "the same page twice");
        assertThat(api.calls()).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            QUOTA_PROJECT    | (USER_PROJECT_DENIED): Caller does not have required permission to use project billing-project
            SERVICE_CONTROLS | vpcServiceControlsUniqueIdentifier: 4f2a
            """)
    void aDenialThatNoRoleCuresKeepsGooglesWords(Fault fault, String words) {
        api.failNext(1, "get", fault);

        fails(() -> compute.healthCheck(ID), Failure.Kind.SETUP, words);
    }

    /** There are enough callers to open the breaker, and their backoff alone would end long before the period. */
    @Test
    void callsOverTheQuotaOutlastItsPeriod() {
        compute.healthCheck(ID);
        api.quota(20, QUOTA_PERIOD);
        Machine.sleep(QUOTA_PERIOD.minusMillis(timeline.instant().toEpochMilli() % QUOTA_PERIOD.toMillis()));

        List<CompletableFuture<HealthCheck>> reads = IntStream.range(0, 35)
                .mapToObj(i ->
                        CompletableFuture.supplyAsync(() -> compute.healthCheck(ID), task -> new Thread(task).start()))
                .toList();

        assertThat(reads).map(CompletableFuture::join).map(HealthCheck::check).containsOnly(OLD);
        assertThat(api.calls()).filteredOn(call -> call.status() == 403).hasSizeBetween(1, 15 * 4);
    }

    @Test
    void aRegionalCheckIsReadAndPatchedInItsRegion() {
        put(Ref.REGION, "ours");
        ComputeId regional = new ComputeId("us-central1", "ours");
        api.operations().take(Duration.ofMillis(300));

        compute.patch(new Write.PatchHealthCheck(regional, OLD, PATCH.to(), null, false), () -> {});

        assertThat(compute.healthCheck(regional).check()).isEqualTo(PATCH.to());
        assertThat(compute.healthCheck(ID).check()).isEqualTo(OLD);
        assertThat(api.calls())
                .map(ComputeApi.Call::method)
                .containsOnly(
                        "regionHealthChecks.patch",
                        "regionOperations.wait",
                        "regionHealthChecks.get",
                        "healthChecks.get");
    }

    @Test
    void clearsAHost() {
        compute.patch(new Write.PatchHealthCheck(ID, OLD, OLD.withHost(null), null, false), () -> {});

        assertThat(compute.healthCheck(ID).check()).isEqualTo(OLD.withHost(null));
    }

    @Test
    void doesNotRetryAnInvalidOrForbiddenWrite() {
        api.failNext(1, "patch", Fault.INVALID);
        fails(() -> compute.patch(PATCH, () -> {}), Failure.Kind.REFUSED, "Invalid value");
        api.allowOnly(Ref.PROJECT, Set.of());
        fails(() -> compute.patch(PATCH, () -> {}), Failure.Kind.SETUP, "compute.healthChecks.update");

        assertThat(patches()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "INVALID_FIELD_VALUE, 400, REFUSED",
        "RESOURCE_NOT_READY, 400, TRANSIENT",
        "RATE_LIMIT_EXCEEDED, 403, TRANSIENT",
        "INTERNAL_ERROR, 0, TRANSIENT"
    })
    void aFailedOperationIsAFailure(String code, int status, Failure.Kind kind) {
        api.operations().failNext(1, code, status);

        fails(() -> compute.patch(PATCH, () -> {}), kind, code);
    }

    /** Any other kind would tell the caller that nothing was written, and it would drop the record of the old check. */
    @Test
    void aWriteWhoseOperationCannotBeReadMayHaveLanded() {
        api.allowOnly(Ref.PROJECT, Set.of("compute.healthChecks.update"));

        fails(() -> compute.patch(PATCH, () -> {}), Failure.Kind.TRANSIENT, "compute.globalOperations.get");
    }

    @Test
    void aHangingCallTimesOutButASlowOperationIsWaitedFor() {
        compute.healthCheck(ID);
        compute = client(10_000, Duration.ofSeconds(1));
        api.failNext(1, "patch", Fault.HANG);
        api.operations().take(Duration.ofSeconds(3));

        compute.patch(PATCH, () -> {});

        assertThat(patches()).map(ComputeApi.Call::status).startsWith(0).endsWith(200);
        assertThat(api.calls())
                .filteredOn(call -> call.method().endsWith("wait"))
                .hasSize(1);
    }

    @Test
    void theBreakerSparesAFailingApiAndClosesAgain() {
        api.failNext(1000, "", Fault.UNAVAILABLE);
        fails(() -> compute.healthCheck(ID), Failure.Kind.TRANSIENT, "503");
        assertThat(api.calls()).as("the library adds no retries to ours").hasSize(5);
        IntStream.range(0, 3).forEach(i -> fails(() -> compute.healthCheck(ID), Failure.Kind.TRANSIENT, "Compute"));

        fails(() -> compute.healthCheck(ID), Failure.Kind.TRANSIENT, "pausing its calls. Compute answered 503");

        assertThat(api.calls()).hasSize(15);
        api.heal();
        Machine.sleep(Duration.ofSeconds(1));
        assertThat(compute.healthCheck(ID)).isNotNull();
    }

    @Test
    void aCallOverTheRateWaits() {
        compute = client(3, Duration.ofSeconds(20));
        IntStream.range(0, 3).forEach(i -> compute.healthCheck(ID));
        Thread fourth = new Thread(() -> assertThatThrownBy(() -> compute.healthCheck(ID)));
        fourth.setDaemon(true);

        fourth.start();
        Machine.sleep(Duration.ofSeconds(1));

        assertThat(fourth.isAlive()).isTrue();
        assertThat(api.calls()).hasSize(3);
        fourth.interrupt();
    }

    @Test
    void callsLeaveNoThreadsBehind() {
        compute.healthCheck(ID);
        int before = Thread.getAllStackTraces().size();

        IntStream.range(0, 200).forEach(i -> compute.healthCheck(ID));

        assertThat(Thread.getAllStackTraces().size() - before).isLessThan(10);
    }
}
