package dev.probesync.sync;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.Ref;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Caps how many working Services are being changed at one time, so that a mistake cannot reach them all. */
public final class ChangeBudget {
    /** A change that GKE never applies must not hold its place for ever. */
    private static final Duration LONGEST = Duration.ofMinutes(15);

    private final int most;
    private final Map<Ref, Instant> held = new HashMap<>();
    private final Set<Ref> waiting = new HashSet<>();

    public ChangeBudget(int most) {
        this.most = most;
    }

    synchronized boolean take(Ref service, Instant now) {
        held.values().removeIf(since -> Duration.between(since, now).abs().compareTo(LONGEST) > 0);
        if (!held.containsKey(service) && held.size() >= most) {
            waiting.add(service);
            return false;
        }
        waiting.remove(service);
        held.put(service, now);
        return true;
    }

    /** Goes by the records, so that the changes of an earlier or another process count too. */
    synchronized void settle(Ref service, List<CheckHistory> records) {
        records.stream()
                .flatMap(record -> record.write().stream())
                .filter(CheckHistory.LastWrite::atRisk)
                .map(CheckHistory.LastWrite::at)
                .max(Comparator.naturalOrder())
                .ifPresentOrElse(at -> held.put(service, at), () -> held.remove(service));
    }

    /** Each try verifies again, so a long queue tries less often. */
    synchronized Duration patience() {
        return Duration.ofMillis(Math.max(2000, waiting.size() * 50L));
    }

    int most() {
        return most;
    }
}
