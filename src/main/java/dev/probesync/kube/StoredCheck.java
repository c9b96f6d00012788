package dev.probesync.kube;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Entry;
import dev.probesync.model.CheckHistory.Setback;
import dev.probesync.model.Protocol;
import dev.probesync.model.Timings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A check's history as it is stored. These names are the format, and the model's may change without touching it. */
public record StoredCheck(
        @JsonPropertyDescription("The health check in Compute, as SCOPE/NAME.")
        String id,

        @JsonPropertyDescription("Compute's numeric id, which is new when the check has been recreated.")
        String incarnation,

        @JsonPropertyDescription("The check that the backend would have without probesync.")
        Spec shadow,

        @JsonPropertyDescription("The checks that have been live or written, newest first.")
        List<Remembered> history,

        @JsonPropertyDescription("The live check, since when, and what it is declared to become.")
        Seen seen,

        @JsonPropertyDescription("The last write.") @Nullable
        Written write,

        @JsonPropertyDescription("Holds the check until the probe changes.") @Nullable
        Pinned pin,

        @JsonPropertyDescription("When others took a write back.")
        List<Instant> revertedAt,

        @JsonPropertyDescription("The Deployment whose maxSurge was raised, and what it was before.") @Nullable
        Surged surge) {
    public record Spec(
            String type,
            @Nullable Integer port,
            String path,
            @Nullable String host,
            Periods timings) {
        static Spec of(Check check) {
            Timings t = check.timings();
            return new Spec(
                    check.type().name(),
                    check.port(),
                    check.path(),
                    check.host(),
                    new Periods(t.interval(), t.timeout(), t.healthy(), t.unhealthy()));
        }

        Check model() {
            return new Check(
                    Protocol.of(type),
                    port,
                    path,
                    host,
                    new Timings(timings.interval, timings.timeout, timings.healthy, timings.unhealthy));
        }
    }

    public record Periods(int interval, int timeout, int healthy, int unhealthy) {}

    public record Remembered(
            Spec check,
            @Nullable Instant healthyAt,
            List<Observed> health,
            @Nullable Failed failed,
            List<String> lenientOn) {
        static Remembered of(Entry entry) {
            return new Remembered(
                    Spec.of(entry.check()),
                    entry.healthyAt().orElse(null),
                    new TreeMap<>(entry.health())
                            .entrySet().stream()
                                    .map(e -> new Observed(
                                            e.getKey(),
                                            e.getValue().healthyPercent(),
                                            e.getValue().podsAgree()))
                                    .toList(),
                    entry.setback()
                            .map(s -> new Failed(WHY.word(s.cause()), s.revisions(), s.at(), s.count(), s.message()))
                            .orElse(null),
                    entry.lenientOn().stream().sorted().toList());
        }

        Entry model() {
            return new Entry(
                    check.model(),
                    Optional.ofNullable(healthyAt),
                    health.stream()
                            .collect(Collectors.toMap(
                                    Observed::revision,
                                    o -> new CheckHistory.Observation(o.healthyPercent, o.podsAgree),
                                    (first, again) -> first)),
                    Optional.ofNullable(failed)
                            .map(f -> new Setback(WHY.value(f.why), f.revisions, f.at, f.count, f.message)),
                    Set.copyOf(lenientOn));
        }
    }

    public record Observed(String revision, int healthyPercent, boolean podsAgree) {}

    public record Failed(String why, String revisions, Instant at, int count, String message) {}

    public record Seen(
            Spec check,
            Instant since,
            Spec declared,
            boolean fromConfig,
            @Nullable List<Spec> overtaken) {}

    public record Written(
            Spec from,
            Spec to,
            String purpose,
            String phase,
            String writer,
            Instant at,
            Map<String, Integer> healthy) {}

    public record Pinned(Spec check, String probe, String why) {}

    public record Surged(
            String deployment, String maxSurge, String revision, Instant at, int attempts, boolean active) {}

    /** The stored word for each constant. */
    private record Words<T>(Map<String, T> values) {
        String word(T value) {
            return values.keySet().stream()
                    .filter(word -> value.equals(values.get(word)))
                    .findFirst()
                    .orElseThrow();
        }

        T value(String word) {
            return Optional.ofNullable(values.get(word)).orElseThrow(() -> new IllegalArgumentException(word));
        }
    }

    private static final Words<Setback.Cause> WHY =
            new Words<>(Map.of("Unhealthy", Setback.Cause.UNHEALTHY, "Refused", Setback.Cause.REFUSED));
    private static final Words<CheckHistory.Pin.By> PIN =
            new Words<>(Map.of("Undo", CheckHistory.Pin.By.UNDO, "Contested", CheckHistory.Pin.By.CONTESTED));
    private static final Words<CheckHistory.Purpose> PURPOSE = new Words<>(Map.of(
            "Follow",
            CheckHistory.Purpose.FOLLOW,
            "Bridge",
            CheckHistory.Purpose.BRIDGE,
            "Force",
            CheckHistory.Purpose.FORCE,
            "Restore",
            CheckHistory.Purpose.RESTORE,
            "Undo",
            CheckHistory.Purpose.UNDO));
    private static final Words<CheckHistory.Phase> PHASE = new Words<>(Map.of(
            "Writing",
            CheckHistory.Phase.WRITING,
            "Written",
            CheckHistory.Phase.WRITTEN,
            "Confirmed",
            CheckHistory.Phase.CONFIRMED,
            "Reverted",
            CheckHistory.Phase.REVERTED));

    static StoredCheck of(CheckHistory history) {
        CheckHistory.Seen seen = history.seen();
        return new StoredCheck(
                history.id(),
                history.incarnation(),
                Spec.of(history.shadow()),
                history.entries().stream().map(Remembered::of).toList(),
                new Seen(
                        Spec.of(seen.live()),
                        seen.since(),
                        Spec.of(seen.declared()),
                        seen.fromConfig(),
                        seen.overtaken().isEmpty()
                                ? null
                                : seen.overtaken().stream().map(Spec::of).toList()),
                history.write()
                        .map(w -> new Written(
                                Spec.of(w.from()),
                                Spec.of(w.to()),
                                PURPOSE.word(w.purpose()),
                                PHASE.word(w.phase()),
                                w.writer(),
                                w.at(),
                                w.healthy()))
                        .orElse(null),
                history.pin()
                        .map(p -> new Pinned(Spec.of(p.check()), p.probe(), PIN.word(p.cause())))
                        .orElse(null),
                history.revertedAt(),
                history.surge()
                        .map(s -> new Surged(
                                s.deployment(), s.maxSurge(), s.revision(), s.at(), s.attempts(), s.active()))
                        .orElse(null));
    }

    CheckHistory model() {
        return new CheckHistory(
                id,
                incarnation,
                shadow.model(),
                history.stream().map(Remembered::model).toList(),
                new CheckHistory.Seen(
                        seen.check.model(),
                        seen.since,
                        seen.declared.model(),
                        seen.fromConfig,
                        Stream.ofNullable(seen.overtaken)
                                .flatMap(List::stream)
                                .map(Spec::model)
                                .toList()),
                Optional.ofNullable(write)
                        .map(w -> new CheckHistory.LastWrite(
                                w.from.model(),
                                w.to.model(),
                                PURPOSE.value(w.purpose),
                                PHASE.value(w.phase),
                                w.writer,
                                w.at,
                                w.healthy)),
                Optional.ofNullable(pin).map(p -> new CheckHistory.Pin(p.check.model(), p.probe, PIN.value(p.why))),
                revertedAt,
                Optional.ofNullable(surge)
                        .map(s -> new CheckHistory.Surge(
                                s.deployment, s.maxSurge, s.revision, s.at, s.attempts, s.active)));
    }
}
