package dev.probesync.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What has been seen of one health check. It holds observations and no conclusions, and is saved before every write, so
 * that whoever comes next can choose as well as the process that wrote.
 *
 * @param id only ever compared with the ids that were resolved afresh, never followed
 * @param incarnation Compute's id, which is new when the check has been recreated
 * @param shadow the check that the backend would have if probesync had never written
 * @param entries newest first; the last is the first check that was seen
 * @param revertedAt when others took a write back
 */
public record CheckHistory(
        String id,
        String incarnation,
        Check shadow,
        List<Entry> entries,
        Seen seen,
        Optional<LastWrite> write,
        Optional<Pin> pin,
        List<Instant> revertedAt,
        Optional<Surge> surge) {
    private static final int MOST_ENTRIES = 8;

    /**
     * One check that has been live or written.
     *
     * @param healthyAt when it last became healthy on a revision
     * @param health by running revision, what the load balancer last made of its pods under this check
     * @param lenientOn the running revisions in which it passed on a pod that could not serve and failed the shadow check
     */
    public record Entry(
            Check check,
            Optional<Instant> healthyAt,
            Map<String, Observation> health,
            Optional<Setback> setback,
            Set<String> lenientOn) {
        public static Entry of(Check check) {
            return new Entry(check, Optional.empty(), Map.of(), Optional.empty(), Set.of());
        }

        public Entry with(Optional<Setback> other) {
            return new Entry(check, healthyAt, health, other, lenientOn);
        }

        public Entry with(Check other) {
            return new Entry(other, healthyAt, health, setback, lenientOn);
        }

        public boolean failed(Setback.Cause cause) {
            return setback.filter(s -> s.cause() == cause).isPresent();
        }
    }

    /** {@code podsAgree} means that the unhealthy pods failed probesync's own request too. */
    public record Observation(int healthyPercent, boolean podsAgree) {
        public static final Observation HEALTHY = new Observation(100, true);
        public static final Observation FAILING = new Observation(0, true);
    }

    /**
     * A failure that no request to the pods would show.
     *
     * @param count how often in a row
     * @param message the API's words for a refusal, or else how the unhealthy pods answered probesync
     */
    public record Setback(Cause cause, String revisions, Instant at, int count, String message) {
        public enum Cause {
            UNHEALTHY,
            REFUSED
        }
    }

    /**
     * The live check and since when, and what it was declared to become.
     *
     * @param fromConfig whether a BackendConfig had set it
     * @param overtaken what an object declared a moment ago; a slow GKE may have read it, and apply it yet
     */
    public record Seen(Check live, Instant since, Check declared, boolean fromConfig, List<Check> overtaken) {}

    /**
     * The last write. It is the lock between processes, the count of changes under way, and what {@code undo} reverses.
     *
     * @param healthy by revision, how many endpoints were healthy just before it went live
     */
    public record LastWrite(
            Check from,
            Check to,
            Purpose purpose,
            Phase phase,
            String writer,
            Instant at,
            Map<String, Integer> healthy) {
        public LastWrite in(Phase other) {
            return new LastWrite(from, to, purpose, other, writer, at, healthy);
        }

        public LastWrite after(Map<String, Integer> nowHealthy) {
            return new LastWrite(from, to, purpose, phase, writer, at, nowHealthy);
        }

        public boolean open() {
            return phase == Phase.WRITING || phase == Phase.WRITTEN;
        }

        /** Whether it could still turn out to have harmed a working backend. */
        public boolean atRisk() {
            return open() && purpose != Purpose.RESTORE && purpose != Purpose.UNDO && wasWorking();
        }

        public boolean wasWorking() {
            return healthy.values().stream().anyMatch(count -> count > 0);
        }
    }

    public enum Purpose {
        FOLLOW,
        BRIDGE,
        FORCE,
        RESTORE,
        UNDO
    }

    public enum Phase {
        WRITING,
        WRITTEN,
        /** It has been live for long enough that a failure would have shown. */
        CONFIRMED,
        /** Someone else has changed the check since. */
        REVERTED
    }

    /** Holds the check where a person or another tool wants it, for as long as the probe stays the same. */
    public record Pin(Check check, String probe, By cause) {
        public enum By {
            UNDO,
            CONTESTED
        }
    }

    /**
     * A Deployment whose {@code maxSurge} was raised for the rollout of a revision.
     *
     * @param maxSurge what it was before
     * @param active whether it has yet to be put back
     */
    public record Surge(String deployment, String maxSurge, String revision, Instant at, int attempts, boolean active) {
        public Surge with(int otherAttempts, boolean stillActive) {
            return new Surge(deployment, maxSurge, revision, at, otherAttempts, stillActive);
        }
    }

    /** For a check of which nothing is on record. Nobody knows since when it is live, so that counts as long ago. */
    public static CheckHistory first(String id, String incarnation, Check shadow, Check live, Check declared) {
        return new CheckHistory(
                id,
                incarnation,
                shadow,
                List.of(Entry.of(shadow)),
                new Seen(live, Instant.EPOCH, declared, false, List.of()),
                Optional.empty(),
                Optional.empty(),
                List.of(),
                Optional.empty());
    }

    /** A check that probesync never changed needs no record. */
    public boolean worthKeeping() {
        return write.isPresent()
                || pin.isPresent()
                || surge.isPresent()
                || !revertedAt.isEmpty()
                || !shadow.equals(seen.declared());
    }

    public Entry entry(Check check) {
        return entries.stream().filter(e -> e.check().equals(check)).findFirst().orElseGet(() -> Entry.of(check));
    }

    /** Replaces the check's entry, or adds it as the newest. */
    public CheckHistory with(Entry entry) {
        List<Entry> next = new ArrayList<>(entries);
        next.replaceAll(old -> old.check().equals(entry.check()) ? entry : old);
        if (!next.contains(entry)) {
            next.addFirst(entry);
        }
        if (next.size() > MOST_ENTRIES) {
            next.remove(leastNeeded(next));
        }
        return withEntries(next);
    }

    /** The oldest, but never the first check, one in use, or the two that were last healthy; a setback only at need. */
    private Entry leastNeeded(List<Entry> all) {
        Set<Check> kept = new HashSet<>(List.of(
                shadow, seen.live(), all.getFirst().check(), all.getLast().check()));
        all.stream()
                .filter(e -> e.healthyAt().isPresent())
                .sorted(Comparator.comparing((Entry e) -> e.healthyAt().orElseThrow())
                        .reversed())
                .limit(2)
                .forEach(e -> kept.add(e.check()));
        return all.stream()
                .filter(e -> !kept.contains(e.check()))
                .max(Comparator.comparing((Entry e) -> e.setback().isEmpty()).thenComparingInt(all::indexOf))
                .orElse(all.get(1));
    }

    public CheckHistory withEntries(List<Entry> other) {
        return new CheckHistory(id, incarnation, shadow, List.copyOf(other), seen, write, pin, revertedAt, surge);
    }

    public CheckHistory withShadow(Check other) {
        return new CheckHistory(id, incarnation, other, entries, seen, write, pin, revertedAt, surge)
                .with(entry(other));
    }

    public CheckHistory with(Seen other) {
        return new CheckHistory(id, incarnation, shadow, entries, other, write, pin, revertedAt, surge);
    }

    public CheckHistory with(LastWrite other) {
        return new CheckHistory(id, incarnation, shadow, entries, seen, Optional.of(other), pin, revertedAt, surge);
    }

    public CheckHistory withPin(Optional<Pin> other) {
        return new CheckHistory(id, incarnation, shadow, entries, seen, write, other, revertedAt, surge);
    }

    public CheckHistory withReverts(List<Instant> other) {
        return new CheckHistory(id, incarnation, shadow, entries, seen, write, pin, List.copyOf(other), surge);
    }

    public CheckHistory withSurge(Optional<Surge> other) {
        return new CheckHistory(id, incarnation, shadow, entries, seen, write, pin, revertedAt, other);
    }

    public boolean atRisk() {
        return write.filter(LastWrite::atRisk).isPresent();
    }

    /** The API will not have the last write. */
    public CheckHistory refused(String message, String revisions) {
        return write.map(w -> with(w.in(Phase.REVERTED))
                        .with(entry(w.to())
                                .with(Optional.of(new Setback(Setback.Cause.REFUSED, revisions, w.at(), 1, message)))))
                .orElse(this);
    }

    /** The last write has gone through. */
    public CheckHistory written() {
        return write.filter(w -> w.phase() == Phase.WRITING)
                .map(w -> with(w.in(Phase.WRITTEN)))
                .orElse(this);
    }
}
