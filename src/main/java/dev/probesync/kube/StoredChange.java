package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Entry;
import dev.probesync.model.CheckHistory.Phase;
import dev.probesync.model.CheckHistory.Pin;
import dev.probesync.model.CheckHistory.Purpose;
import dev.probesync.model.CheckHistory.Setback;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record of format 1: the last write to one check. It is only read, and becomes a history. */
public record StoredChange(
        String key,
        StoredCheck.Spec before,
        StoredCheck.Spec after,
        Inputs inputs,
        boolean wasHealthy,
        boolean viaConfig,
        String hold,
        int reverts,
        String detail,
        Progress progress) {
    public record Inputs(String probe, String revisions, String incarnation) {}

    public record Progress(
            String phase,
            String writer,
            Instant at,
            @Nullable Instant liveAt,
            @Nullable Instant failingSince,
            @Nullable Instant unnamedAt) {}

    CheckHistory migrated() {
        Check from = before.model();
        Check to = after.model();
        // A restore and an undo were recorded as writes from the newer check to the older.
        Purpose purpose = switch (hold) {
            case "RESTORED" -> Purpose.RESTORE;
            case "UNDONE" -> Purpose.UNDO;
            case "NONE", "REVERTED", "REFUSED" -> Purpose.FOLLOW;
            default -> throw new IllegalArgumentException(hold);
        };
        Check shadow = purpose == Purpose.FOLLOW ? from : to;
        boolean notLive = hold.equals("REFUSED")
                || hold.equals("REVERTED")
                || (progress.liveAt == null && !progress.phase.equals("DONE"));
        Check live = notLive ? from : to;
        CheckHistory history = CheckHistory.first(key, inputs.incarnation, shadow, live, live);
        if (key.startsWith("upkeep/")) {
            return history.withReverts(revertedAt(reverts + 1));
        }
        return history.with(earlier(from))
                .with(
                        hold.equals("REFUSED")
                                ? setback(to, Setback.Cause.REFUSED)
                                : from.equals(to) ? earlier(from) : Entry.of(to))
                .with(new CheckHistory.Seen(
                        live, requireNonNullElse(progress.liveAt, progress.at), live, false, List.of()))
                .with(new CheckHistory.LastWrite(
                        from,
                        to,
                        purpose,
                        phase(),
                        progress.writer,
                        progress.at,
                        byRevision(wasHealthy ? Integer.MAX_VALUE : 0)))
                .withPin(pin(to, shadow))
                .withReverts(hold.equals("REVERTED") ? List.of() : revertedAt(reverts));
    }

    private Entry earlier(Check from) {
        return hold.equals("RESTORED")
                ? setback(from, Setback.Cause.UNHEALTHY)
                : new Entry(
                        from, Optional.of(progress.at).filter(at -> wasHealthy), Map.of(), Optional.empty(), Set.of());
    }

    private Entry setback(Check check, Setback.Cause cause) {
        Map<String, CheckHistory.Observation> health =
                cause == Setback.Cause.UNHEALTHY ? byRevision(new CheckHistory.Observation(0, false)) : Map.of();
        return new Entry(
                check,
                Optional.empty(),
                health,
                Optional.of(new Setback(cause, inputs.revisions, progress.at, 1, detail)),
                Set.of());
    }

    private Phase phase() {
        Phase phase = switch (progress.phase) {
            case "WRITING" -> Phase.WRITING;
            case "CONFIRMING", "WATCHING" -> Phase.WRITTEN;
            case "DONE" -> Phase.CONFIRMED;
            default -> throw new IllegalArgumentException(progress.phase);
        };
        return hold.equals("REFUSED") || hold.equals("REVERTED") ? Phase.REVERTED : phase;
    }

    private Optional<Pin> pin(Check to, Check shadow) {
        return switch (hold) {
            case "UNDONE" -> Optional.of(new Pin(to, inputs.probe, Pin.By.UNDO));
            case "REVERTED" -> Optional.of(new Pin(shadow, inputs.probe, Pin.By.CONTESTED));
            default -> Optional.empty();
        };
    }

    private <T> Map<String, T> byRevision(T value) {
        return Stream.of(inputs.revisions.split(",", -1))
                .filter(revision -> !revision.isEmpty())
                .distinct()
                .collect(Collectors.toMap(revision -> revision, revision -> value));
    }

    private List<Instant> revertedAt(int count) {
        return Collections.nCopies(Math.clamp(count, 0, 3), progress.at);
    }
}
