package dev.probesync.model;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Writes to make in order, after the records have been saved.
 *
 * @param due the writes to make now; the finding may list more, which have to wait for GKE
 * @param goal the check that it leads to; empty for the upkeep of an object
 * @param optional whether it changes a working backend and gains no endpoint, so that it can wait its turn
 */
public record Step(
        Finding finding, List<Write> due, Optional<Check> goal, List<CheckHistory> records, boolean optional) {
    /** Whether nothing is left to write for its goal afterwards. */
    public boolean completes() {
        return due.size() == finding.writes().size();
    }

    /** Such as "Changed / → /login (PatchHealthCheck)." */
    public String describe() {
        Check from = finding.facts().current();
        String writes = due.stream()
                .map(w -> w.kind() + (w instanceof Write.PatchHealthCheck ? "" : " " + w.target()))
                .collect(Collectors.joining(", "));
        return Text.plain(goal.filter(to -> from != null && !to.equals(from))
                .map(to -> "Changed " + requireNonNull(from).changeTo(to) + " (" + writes + ").")
                .orElseGet(() -> due.getFirst() instanceof Write.PatchDeployment patch
                        ? "Set maxSurge to " + patch.maxSurge() + " (" + writes + ")."
                        : "Left the check as it is, and wrote " + writes + "."));
    }
}
