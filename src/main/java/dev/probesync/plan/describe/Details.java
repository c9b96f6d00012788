package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.BackendService;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Container;
import dev.probesync.model.Detail;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.select.BackendState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What {@code explain} adds to a finding. */
final class Details {
    /** What a backend service has unless a BackendConfig or policy says otherwise. */
    private static final int DEFAULT_TIMEOUT = 30;

    private Details() {}

    static Detail of(BackendState state) {
        boolean asked = !state.pods().isEmpty()
                && !state.backend().leftOut()
                && !state.snapshot().files();
        BackendService service = state.backend().backendService();
        return new Detail(
                asked ? FailureDiagnosis.reach(state) : "",
                changes(state.history()),
                risks(state),
                service == null ? "" : logQuery(service));
    }

    private static List<String> changes(CheckHistory history) {
        Map<String, Instant> events = new HashMap<>();
        history.write()
                .ifPresent(write -> events.put(
                        "probesync changed %s, %s%s."
                                .formatted(write.from().changeTo(write.to()), purpose(write), phase(write)),
                        write.at()));
        history.surge()
                .ifPresent(surge -> events.put(
                        "probesync raised maxSurge of Deployment %s from %s%s."
                                .formatted(
                                        surge.deployment(),
                                        surge.maxSurge(),
                                        surge.active() ? "" : ", and has put it back"),
                        surge.at()));
        for (CheckHistory.Entry entry :
                history.write().isPresent() ? history.entries() : List.<CheckHistory.Entry>of()) {
            entry.healthyAt()
                    .ifPresent(at -> events.put("Endpoints were found healthy under " + entry.check() + ".", at));
            entry.setback()
                    .ifPresent(setback -> events.put(
                            setback.cause() == CheckHistory.Setback.Cause.REFUSED
                                    ? "A write of " + entry.check() + " was refused."
                                    : "Endpoints were found unhealthy under " + entry.check() + ".",
                            setback.at()));
        }
        return events.entrySet().stream()
                .sorted(Map.Entry.<String, Instant>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(event -> event.getValue().truncatedTo(ChronoUnit.SECONDS) + " " + event.getKey())
                .toList();
    }

    private static String purpose(CheckHistory.LastWrite write) {
        return switch (write.purpose()) {
            case FOLLOW -> "to follow the probe";
            case BRIDGE -> "to bridge a rollout";
            case FORCE -> "under --force";
            case RESTORE -> "to get endpoints back";
            case UNDO -> "for an undo";
        };
    }

    private static String phase(CheckHistory.LastWrite write) {
        return switch (write.phase()) {
            case WRITING -> ", but the write has not landed";
            case REVERTED -> ", but that did not last";
            case WRITTEN, CONFIRMED -> "";
        };
    }

    private static List<String> risks(BackendState state) {
        Backend backend = state.backend();
        Optional<Container> container = state.desired().flatMap(DesiredCheck::container);
        List<String> risks = new ArrayList<>();
        container
                .filter(c -> !c.preStop() && backend.neg())
                .ifPresent(c -> risks.add(
                        "Container %s has no preStop hook, so it may stop while the load balancer still sends it requests. Sleep there for a minute or two, and raise terminationGracePeriodSeconds to match."
                                .formatted(c.name())));
        container
                .filter(c -> c.readiness() == null)
                .ifPresent(c ->
                        risks.add("Container %s has no readiness probe, so a rollout does not wait until it can serve."
                                .formatted(c.name())));
        timeout(state)
                .filter(seconds -> seconds > 0 && seconds <= DEFAULT_TIMEOUT)
                .ifPresent(seconds -> risks.add(
                        "The backend service's timeout is %d s, and a slower response fails. Raise timeoutSec in a %s."
                                .formatted(seconds, backend.gateway() ? "GCPBackendPolicy" : "BackendConfig")));
        if (state.pods().size() == 1 && !state.snapshot().files()) {
            risks.add("There is one pod, so every restart and eviction is an outage.");
        }
        if (!backend.neg()) {
            risks.add(
                    "Behind instance groups requests pass through a node, and fail when that node goes. A NEG leads straight to the pods.");
        }
        return risks;
    }

    private static Optional<Integer> timeout(BackendState state) {
        Backend backend = state.backend();
        return Optional.ofNullable(backend.backendService())
                .map(BackendService::timeoutSec)
                .or(() -> backend.gateway()
                        ? Optional.empty()
                        : Optional.of(
                                ConfigObjects.backendConfig(state.snapshot().cluster(), backend)
                                        .map(BackendConfig::timeoutSec)
                                        .orElse(DEFAULT_TIMEOUT)));
    }

    /** Each kind of load balancer logs under a resource type of its own. */
    private static String logQuery(BackendService service) {
        boolean global = service.id().region() == null && !service.internal();
        String type = global
                ? "http_load_balancer"
                : service.internal() ? "internal_http_lb_rule" : "http_external_regional_lb_rule";
        return "resource.type=\"%s\" resource.labels.%s=\"%s\" httpRequest.status>=500"
                .formatted(
                        type,
                        global ? "backend_service_name" : "backend_target_name",
                        service.id().name());
    }
}
