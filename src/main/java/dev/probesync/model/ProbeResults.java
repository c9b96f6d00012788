package dev.probesync.model;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the pods of a backend answered to one check. */
public record ProbeResults(List<ProbeResult> all) {
    public static final ProbeResults NONE = new ProbeResults(List.of());

    /** Whether a pod of every revision was reached. One pod on a dead node does not blind us. */
    public boolean verified() {
        return !all.isEmpty() && byRevision().allMatch(r -> r.stream().anyMatch(a -> a.passed() || a.failed()));
    }

    public Set<Ref> passing() {
        return all.stream().filter(ProbeResult::passed).map(a -> a.pod().ref()).collect(Collectors.toSet());
    }

    public boolean anyPassed() {
        return all.stream().anyMatch(ProbeResult::passed);
    }

    public boolean anyFailed() {
        return all.stream().anyMatch(ProbeResult::failed);
    }

    public boolean allFailed() {
        return verified() && !anyPassed();
    }

    /** Whether Google's probers are sure to fail on every pod too. */
    public boolean allFailForAll() {
        return allFailed() && all.stream().filter(ProbeResult::failed).allMatch(ProbeResult::failsForAll);
    }

    public boolean anyRefused() {
        return all.stream().anyMatch(a -> a.outcome() == ProbeResult.Outcome.REFUSED);
    }

    /** The answers of the pods that were reached. */
    public Map<Ref, ProbeResult> reached() {
        return all.stream()
                .filter(a -> a.passed() || a.failed())
                .collect(Collectors.toMap(a -> a.pod().ref(), a -> a));
    }

    /** Whether some revision fails the check outright, rather than one pod having a bad moment. */
    public boolean revisionFails() {
        return byRevision()
                .anyMatch(r ->
                        r.stream().anyMatch(ProbeResult::failed) && r.stream().noneMatch(ProbeResult::passed));
    }

    /** Such as "the pods answer 404", or "some pods answer 404". */
    public String failure() {
        String detail = all.stream()
                .filter(ProbeResult::failed)
                .map(ProbeResult::detail)
                .sorted()
                .findFirst()
                .orElse("cannot be asked");
        return (anyPassed() ? "some pods " : "the pods ") + detail;
    }

    private Stream<List<ProbeResult>> byRevision() {
        return all.stream().collect(Collectors.groupingBy(a -> a.pod().revision())).values().stream();
    }
}
