package dev.probesync.sync;

import dev.probesync.model.Condition;
import dev.probesync.model.Finding;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Names;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Summary;
import dev.probesync.model.Text;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rolls a Service's findings up into its status. */
final class Summaries {
    private Summaries() {}

    /** Autopilot forbids writing to kube-system, and nobody owns GKE's default backend. */
    static boolean wanted(Ref service) {
        return !service.equals(Names.DEFAULT_BACKEND);
    }

    static Summary of(List<Finding> unsorted) {
        List<Finding> findings =
                unsorted.stream().sorted(Finding.PROBLEMS_FIRST).toList();
        Condition synced = Condition.rollUp("Synced", findings.stream().map(Finding::synced));
        Condition healthy = Condition.rollUp("Healthy", findings.stream().map(Finding::healthy));
        String revision = findings.stream()
                .map(Finding::backend)
                .filter(Objects::nonNull)
                .flatMap(backend -> backend.pods().stream())
                .filter(Pod::containersReady)
                .map(Pod::revisionName)
                .distinct()
                .sorted()
                .collect(Collectors.joining(","));
        return new Summary(
                List.of(Condition.rollUp("Ready", Stream.of(synced, healthy)), synced, healthy),
                Text.shorten(revision, 1000),
                findings.stream().map(Summaries::port).toList());
    }

    private static Summary.Port port(Finding finding) {
        HealthCheck check = finding.healthCheck();
        Finding.Facts facts = finding.facts();
        return new Summary.Port(
                finding.port(),
                check == null ? "" : check.id().toString(),
                finding.state().toString(),
                finding.reason().toString(),
                finding.diagnosis().message(),
                facts.health().name(),
                Text.plain(Objects.toString(facts.current(), "")),
                Text.plain(Objects.toString(facts.desired(), "")),
                facts.verified());
    }
}
