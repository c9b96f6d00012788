package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Container;
import dev.probesync.model.Detail;
import dev.probesync.model.Finding;
import dev.probesync.model.Health;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.model.Write;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.desired.ProbeTranslator;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Decision;
import dev.probesync.plan.select.Rule;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Joins a description with the facts that it rests on. */
public final class Findings {
    /** No request can succeed, whatever the load balancer last said of its endpoints. */
    private static final Set<Reason> NOTHING_SERVES =
            EnumSet.of(Reason.NO_PODS, Reason.PODS_NOT_READY, Reason.SELECTOR_MISMATCH, Reason.NO_ENDPOINTS);

    private Findings() {}

    public static Finding of(BackendState state, Decision decision, Description description, List<Write> writes) {
        Backend backend = state.backend();
        Snapshot snapshot = state.snapshot();
        boolean explain = snapshot.settings().task() == Settings.Task.EXPLAIN;
        // Nothing is asked on behalf of a backend that the user has opted out.
        boolean asked = !state.pods().isEmpty() && !backend.leftOut();
        Optional<Check> desired = snapshot.settings().task() == Settings.Task.UNDO
                ? decision.refusal().map(refusal -> refusal.move().to()).or(() -> Optional.of(decision.target()))
                : state.desired()
                        .filter(_ -> state.managed()
                                && decision.refusal()
                                        .filter(r -> r.rule() == Rule.NOT_HTTP)
                                        .isEmpty())
                        .flatMap(DesiredCheck::check);
        Reason reason = description.diagnosis().reason();
        boolean nothingServes = !description.state().settled()
                && (NOTHING_SERVES.contains(reason) || (snapshot.files() && reason == Reason.NETWORK_POLICY_BLOCKS))
                && (state.pods().isEmpty() || state.health() != Health.HEALTHY);
        return finding(
                snapshot,
                backend,
                description,
                writes,
                new Finding.Facts(
                        state.live(),
                        desired.orElse(null),
                        nothingServes ? Health.UNHEALTHY : state.health(),
                        state.endpoints().orElse(null),
                        asked ? state.liveResults() : ProbeResults.NONE,
                        desired.map(explain ? state::ask : state::asked).orElse(ProbeResults.NONE),
                        ConfigObjects.of(snapshot.cluster(), backend).orElse(null),
                        state.desired()
                                .flatMap(DesiredCheck::container)
                                .or(() -> backend.pods().stream()
                                        .findFirst()
                                        .flatMap(pod -> ProbeTranslator.servingContainer(backend, pod)))
                                .orElse(null),
                        explain ? Details.of(state) : Detail.NONE));
    }

    /** For a backend without a check. {@code legal} is the nearest to GKE's that Compute would take. */
    public static Finding unprovisioned(
            Snapshot snapshot, Backend backend, Description description, List<Write> writes, Check legal) {
        Optional<Container> container = backend.pods().reversed().stream()
                .filter(Pod::containersReady)
                .findFirst()
                .flatMap(pod -> ProbeTranslator.servingContainer(backend, pod));
        return finding(
                snapshot,
                backend,
                description,
                description.state() == State.DRIFTED ? writes : List.of(),
                new Finding.Facts(
                        null,
                        description.diagnosis().reason() == Reason.TIMEOUT_EXCEEDS_PERIOD ? legal : null,
                        Health.UNKNOWN,
                        null,
                        ProbeResults.NONE,
                        ProbeResults.NONE,
                        ConfigObjects.of(snapshot.cluster(), backend).orElse(null),
                        container.orElse(null),
                        Detail.NONE));
    }

    private static Finding finding(
            Snapshot snapshot, Backend backend, Description sure, List<Write> writes, Finding.Facts facts) {
        Description description = Cautions.of(snapshot, backend, sure);
        return new Finding(
                backend.ref(),
                backend.port().number(),
                backend.frontends(),
                backend,
                description.state(),
                description.diagnosis(),
                description.cautions(),
                backend.service().accepted(backend.port()),
                snapshot.files() && description.state() != State.DRIFTED ? List.of() : writes,
                facts,
                description.recheck().orElse(null));
    }
}
