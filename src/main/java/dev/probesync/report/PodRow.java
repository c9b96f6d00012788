package dev.probesync.report;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Finding;
import dev.probesync.model.Health;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Ref;
import dev.probesync.model.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One pod beside what the load balancer says of it, or of its node, and what it answered to the current check.
 *
 * @param passed whether that answer was 200
 */
record PodRow(String name, String address, Health health, String answer, boolean passed) {
    /** Those with trouble come first. */
    static List<PodRow> of(Finding finding) {
        Backend backend = finding.backend();
        if (backend == null) {
            return List.of();
        }
        EndpointHealth endpoints = requireNonNullElse(finding.facts().endpoints(), EndpointHealth.NONE);
        Map<Ref, ProbeResult> answers = finding.facts().toCurrent().all().stream()
                .collect(Collectors.toMap(answer -> answer.pod().ref(), answer -> answer));
        return backend.pods().stream()
                .filter(pod -> !pod.terminating())
                .map(pod -> of(pod, endpoints, Optional.ofNullable(answers.get(pod.ref()))))
                .sorted(Comparator.comparing((PodRow row) -> row.health() == Health.HEALTHY)
                        .thenComparing(PodRow::passed))
                .toList();
    }

    private static PodRow of(Pod pod, EndpointHealth endpoints, Optional<ProbeResult> answer) {
        Health health = endpoints.healthy().contains(pod.endpoint())
                ? Health.HEALTHY
                : endpoints.unhealthy().contains(pod.endpoint()) ? Health.UNHEALTHY : Health.UNKNOWN;
        Pod.Waiting waiting = pod.waiting();
        String unasked = pod.containersReady()
                ? "not asked"
                : "not ready" + (waiting == null || waiting.reason().isEmpty() ? "" : ": " + waiting.reason());
        return new PodRow(
                Text.plain(pod.name()),
                Text.plain(pod.endpoint()),
                health,
                Text.plain(answer.map(PodRow::words).orElse(unasked)),
                answer.filter(ProbeResult::passed).isPresent());
    }

    private static String words(ProbeResult answer) {
        return switch (answer.outcome()) {
            case PASS, STATUS -> answer.detail().replaceFirst("^answer ", "").replace("accept the", "accepts the");
            case BROKEN -> "closes the connection, or speaks another protocol";
            case REFUSED -> "refuses the connection";
            case SILENT -> "gives no answer in time";
            case UNREACHABLE -> "could not be asked";
        };
    }
}
