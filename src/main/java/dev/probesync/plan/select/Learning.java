package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Entry;
import dev.probesync.model.CheckHistory.LastWrite;
import dev.probesync.model.CheckHistory.Observation;
import dev.probesync.model.CheckHistory.Phase;
import dev.probesync.model.CheckHistory.Pin;
import dev.probesync.model.CheckHistory.Seen;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.HealthCheck;
import dev.probesync.plan.deliver.Delivery;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Adds to a check's history what the objects show, and what is written. It runs on every pass. */
public final class Learning {
    /** A check that someone takes back this often within a day is theirs. */
    public static final int MOST_REVERTS = 3;

    private static final Duration REVERTS_COUNT = Duration.ofDays(1);

    /** A sync of GKE's that has read an object does not take longer to apply it. */
    private static final Duration LONGEST_SYNC = Duration.ofMinutes(10);

    private Learning() {}

    /** From the live check and the objects: edits by others, and how far the last write has come. */
    static CheckHistory fromObjects(
            Snapshot snapshot, Backend backend, Delivery delivery, Optional<CheckHistory> stored, Instant liveSince) {
        HealthCheck check = requireNonNull(backend.healthCheck());
        Check declared = delivery.declared();
        CheckHistory history = stored.orElseGet(() -> CheckHistory.first(
                check.id().toString(), check.incarnation(), delivery.original(), check.check(), declared));
        Instant since = stored.isEmpty()
                ? liveSince
                : history.seen().live().equals(check.check()) ? history.seen().since() : snapshot.now();
        history = edits(history, snapshot, backend);
        history = history.withShadow(delivery.shadow(history.shadow()))
                .with(new Seen(
                        check.check(),
                        since,
                        declared,
                        check.describesConfig(),
                        overtaken(history, snapshot, backend, declared)));
        history = progress(history, snapshot, delivery);
        // Forcing forgets once: what this process then finds out for itself stands.
        boolean forget = snapshot.settings().force()
                && snapshot.settings().task() == Settings.Task.SYNC
                && history.write()
                        .filter(w -> w.writer().equals(snapshot.settings().writer()))
                        .isEmpty();
        return forget
                ? history.withPin(Optional.empty())
                        .withReverts(List.of())
                        .withEntries(history.entries().stream()
                                .map(e -> untried(e).with(Optional.empty()))
                                .toList())
                : history;
    }

    private static boolean mayYetApply(CheckHistory history, Snapshot snapshot) {
        return history.write()
                .filter(w -> snapshot.within(w.at(), LONGEST_SYNC))
                .isPresent();
    }

    private static List<Check> overtaken(CheckHistory history, Snapshot snapshot, Backend backend, Check declared) {
        Seen seen = history.seen();
        if (!mayYetApply(history, snapshot)) {
            // They no longer count, and dropping them would cost a write.
            return seen.overtaken();
        }
        boolean byObject = ConfigObjects.spec(snapshot.cluster(), backend).path() != null
                || !seen.declared().equals(seen.live());
        return Stream.concat(Stream.of(seen.declared()).filter(check -> byObject), seen.overtaken().stream())
                .filter(check -> !check.equals(declared))
                .distinct()
                .limit(3)
                .toList();
    }

    /** A field that has changed, and not through a write of ours or an object, would have changed without probesync too. */
    private static CheckHistory edits(CheckHistory history, Snapshot snapshot, Backend backend) {
        CheckSpec spec = ConfigObjects.spec(snapshot.cluster(), backend);
        Check live = backend.live();
        Seen seen = history.seen();
        List<Check> expected = Stream.concat(
                        Stream.concat(
                                Stream.of(seen.live(), seen.declared(), spec.over(seen.live())),
                                seen.overtaken().stream().filter(_ -> mayYetApply(history, snapshot))),
                        history
                                .write()
                                .filter(w -> w.phase() == Phase.WRITING
                                        || (w.open() && !seen.declared().equals(w.to())))
                                .map(LastWrite::to)
                                .stream())
                .toList();
        boolean resetByGke =
                seen.fromConfig() && !requireNonNull(backend.healthCheck()).describesConfig();
        UnaryOperator<Check> retimed =
                check -> expected.stream().anyMatch(c -> c.timings().equals(live.timings()))
                        ? check
                        : check.withTimings(live.timings());
        UnaryOperator<Check> edited = check -> {
            Check withPath =
                    resetByGke || expected.stream().anyMatch(c -> c.path().equals(live.path()))
                            ? check
                            : check.withPath(live.path());
            return retimed.apply(
                    resetByGke || expected.stream().anyMatch(live::sameHost)
                            ? withPath
                            : withPath.withHost(live.host()));
        };
        Set<Check> distinct = new HashSet<>();
        return history.withEntries(history.entries().stream()
                        .map(e -> e.with(retimed.apply(e.check())))
                        .filter(e -> distinct.add(e.check()))
                        .toList())
                .withShadow(backend.gateway() ? history.shadow() : edited.apply(history.shadow()))
                .withPin(history.pin()
                        .map(pin -> new Pin(
                                backend.gateway() ? pin.check() : edited.apply(pin.check()),
                                pin.probe(),
                                pin.cause())));
    }

    private static CheckHistory progress(CheckHistory history, Snapshot snapshot, Delivery delivery) {
        if (history.write().isEmpty() || history.write().get().phase() == Phase.REVERTED) {
            return history;
        }
        LastWrite write = history.write().get();
        Seen seen = history.seen();
        if (write.phase() == Phase.WRITING) {
            boolean landed = seen.declared().equals(write.to())
                    && delivery.urgent(Optional.of(write.to())).isEmpty();
            return landed ? history.written() : history;
        }
        if (!seen.declared().equals(write.to())) {
            return reverted(history.with(write.in(Phase.REVERTED)), snapshot);
        }
        if (!seen.live().equals(write.to())) {
            // GKE will apply it again over someone's edit, and it is then on trial again.
            return history.with(write.in(Phase.WRITTEN));
        }
        boolean shown = !snapshot.within(
                seen.since(),
                snapshot.settings().timeToConfirm(write.to().timings().legal()));
        return shown ? history.with(write.in(Phase.CONFIRMED)) : history;
    }

    /** Counts one more write that did not last. */
    public static CheckHistory reverted(CheckHistory history, Snapshot snapshot) {
        return history.withReverts(Stream.concat(recentReverts(history, snapshot), Stream.of(snapshot.now()))
                .toList());
    }

    public static Stream<Instant> recentReverts(CheckHistory history, Snapshot snapshot) {
        return history.revertedAt().stream().filter(at -> snapshot.within(at, REVERTS_COUNT));
    }

    /** A pin lasts for as long as the probe does. */
    static CheckHistory fromProbe(CheckHistory history, Optional<DesiredCheck> desired) {
        if (desired.isEmpty()) {
            return history;
        }
        String probe = desired.get().key();
        if (history.revertedAt().size() >= MOST_REVERTS) {
            return history.withReverts(List.of())
                    .withPin(Optional.of(new Pin(history.shadow(), probe, Pin.By.CONTESTED)));
        }
        // An undo while no pod ran knows no probe, and is about the one that calls for the undone check.
        boolean undone = history.write()
                .flatMap(w -> desired.get().check().filter(w.from()::sameTarget))
                .isPresent();
        return history.withPin(history.pin()
                .filter(pin -> pin.probe().equals(probe) || (pin.probe().isEmpty() && undone))
                .map(pin -> new Pin(pin.check(), probe, pin.cause())));
    }

    private static Entry untried(Entry entry) {
        Map<String, Observation> health = new TreeMap<>(entry.health());
        health.values().removeIf(observation -> !observation.equals(Observation.HEALTHY));
        return new Entry(entry.check(), entry.healthyAt(), health, entry.setback(), entry.lenientOn());
    }

    /** The record to save before a write. The check is on trial anew, whatever it showed last time. */
    public static CheckHistory writing(Survey survey, Check to, CheckHistory.Purpose purpose) {
        BackendState state = survey.state();
        Seen seen = state.history().seen();
        CheckHistory history = mayYetApply(state.history(), state.snapshot())
                ? state.history()
                : state.history()
                        .with(new Seen(seen.live(), seen.since(), seen.declared(), seen.fromConfig(), List.of()));
        Optional<LastWrite> again = history.write().filter(w -> w.to().equals(to) && state.changed());
        LastWrite write = new LastWrite(
                again.map(LastWrite::from).orElse(state.live()),
                to,
                purpose,
                Phase.WRITING,
                state.settings().writer(),
                state.snapshot().now(),
                survey.healthyByRevision());
        // Pods that forbid probesync and are unhealthy so far most likely forbid Google too, and we will not stay to
        // see.
        Entry left = history.entry(state.live());
        if (!state.changed()
                && !to.equals(state.live())
                && left.setback().isEmpty()
                && survey.canServe().stream()
                        .noneMatch(pod -> survey.verdict(pod).healthy())) {
            history = history.with(left.with(HealthLearning.setback(survey, left)
                    .filter(s -> !s.message().equals("200"))));
        }
        return history.with(to.equals(state.live()) ? history.entry(to) : untried(history.entry(to)))
                .with(write);
    }
}
