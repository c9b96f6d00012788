package dev.probesync.sync;

import dev.probesync.model.Check;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Ref;
import dev.probesync.plan.observe.Evidence;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What this process has seen lately. No write rests on this alone, and a restart loses only time. */
final class SampleCache {
    private static final Duration SAMPLE_LIFE = Duration.ofMinutes(5);
    private static final Duration COMPARISON_LIFE = Duration.ofHours(6);
    private static final Duration FAILURE_LIFE = Duration.ofMinutes(11);

    /** A burst of pod events shares one read. */
    private static final Duration HEALTH_LIFE = Duration.ofSeconds(2);

    /** An endpoint that was unhealthy at two reads this far apart may have been healthy between them. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(3);

    private record Asked(Ref service, String revision, int port, Check check) {}

    private record Sample(ProbeResult.Outcome outcome, String detail, Instant until) {}

    private record Failed(Ref pod, String ip, Check check) {}

    private record Compared(Ref service, Check check, String revision) {}

    private record Comparison(boolean agreed, Set<Ref> pods, Instant at) {}

    private record Reading(EndpointHealth health, Instant at, Map<String, Instant> unhealthySince) {}

    private record Live(Check check, Instant since) {}

    private final Map<ComputeId, Live> checks = new ConcurrentHashMap<>();
    private final Map<Asked, Sample> samples = new ConcurrentHashMap<>();
    private final Map<Failed, Instant> failures = new ConcurrentHashMap<>();
    private final Map<Compared, Comparison> comparisons = new ConcurrentHashMap<>();
    private final Map<ComputeId, Reading> readings = new ConcurrentHashMap<>();

    /** An Ingress reports an outage by itself, so its backends need fewer reads than a Gateway's. */
    private final Rota reported = new Rota(2);

    private final Rota unreported = new Rota(50);

    /** Shares a number of reads a minute among backends that seem well, however many there are. */
    private static final class Rota {
        private final int perMinute;
        private final Set<ComputeId> members = new HashSet<>();
        private Instant minute = Instant.EPOCH;
        private int reads;

        Rota(int perMinute) {
            this.perMinute = perMinute;
        }

        synchronized boolean takeTurn(ComputeId id, Instant lastRead, Instant now) {
            members.add(id);
            if (now.isAfter(minute.plusSeconds(50))) {
                minute = now;
                reads = 0;
            }
            boolean due = now.isAfter(lastRead.plusSeconds(Math.max(10, 60L * members.size() / perMinute - 50)));
            return due && ++reads <= perMinute;
        }

        synchronized void retain(Predicate<ComputeId> exists) {
            members.removeIf(exists.negate());
        }
    }

    Optional<ProbeResult> sample(Ref service, Evidence.Target target, Check check, Instant now) {
        return Optional.ofNullable(samples.get(new Asked(service, target.pod().revision(), target.port(), check)))
                .filter(sample -> !sample.until().isBefore(now))
                .map(sample -> new ProbeResult(target.pod(), sample.outcome(), sample.detail()));
    }

    void remember(Ref service, Evidence.Target target, Check check, ProbeResult answer, Instant now) {
        Pod pod = target.pod();
        Asked asked = new Asked(service, pod.revision(), target.port(), check);
        if (!pod.containersReady()) {
            return;
        }
        if (answer.failed()) {
            samples.remove(asked);
            failures.put(new Failed(pod.ref(), pod.ip(), check), now);
        } else {
            // Lives differ, so that a large cluster's samples do not all fall due in one pass.
            samples.put(
                    asked,
                    new Sample(
                            answer.outcome(),
                            answer.detail().intern(),
                            now.plus(SAMPLE_LIFE).plusSeconds(Math.floorMod(service.hashCode(), 300))));
        }
    }

    Optional<Instant> lastFailure(Check check, Pod pod) {
        return Optional.ofNullable(failures.get(new Failed(pod.ref(), pod.ip(), check)));
    }

    void compared(Ref service, Check check, Pod pod, boolean agreed, Instant now) {
        comparisons.merge(
                new Compared(service, check, pod.revision()),
                new Comparison(agreed, Set.of(pod.ref()), now),
                (last, next) -> new Comparison(
                        last.agreed() && agreed,
                        Stream.concat(last.pods().stream(), next.pods().stream())
                                .collect(Collectors.toSet()),
                        now));
    }

    boolean faithful(Ref service, Check check, Pod pod) {
        return Optional.ofNullable(comparisons.get(new Compared(service, check, pod.revision())))
                .filter(comparison -> comparison.agreed() && comparison.pods().contains(pod.ref()))
                .isPresent();
    }

    void remember(ComputeId id, EndpointHealth health, Instant now) {
        readings.compute(id, (key, last) -> {
            Map<String, Instant> before =
                    last == null || now.isAfter(last.at().plus(LONGEST_GAP)) ? Map.of() : last.unhealthySince();
            return new Reading(
                    health,
                    now,
                    health.unhealthy().stream()
                            .collect(Collectors.toMap(
                                    address -> address, address -> before.getOrDefault(address, now))));
        });
    }

    Instant liveSince(HealthCheck check, Instant now) {
        return checks.merge(
                        check.id(),
                        new Live(check.check(), Instant.EPOCH),
                        (last, next) -> last.check().equals(next.check()) ? last : new Live(next.check(), now))
                .since();
    }

    Optional<EndpointHealth> justRead(ComputeId id, Instant now) {
        return reading(id)
                .filter(last -> now.isBefore(last.at().plus(HEALTH_LIFE)))
                .map(Reading::health);
    }

    /** The last reading, unless it is this backend's turn for a new one. */
    Optional<EndpointHealth> unlessDue(ComputeId id, boolean isReported, Instant now) {
        Instant lastRead = reading(id).map(Reading::at).orElse(Instant.EPOCH);
        return (isReported ? reported : unreported).takeTurn(id, lastRead, now)
                ? Optional.empty()
                : reading(id).map(Reading::health).or(() -> Optional.of(EndpointHealth.NONE));
    }

    Duration unhealthyFor(ComputeId id, String address, Instant now) {
        return reading(id)
                .map(last -> last.unhealthySince().get(address))
                .map(since -> Duration.between(since, now))
                .orElse(Duration.ZERO);
    }

    private Optional<Reading> reading(ComputeId id) {
        return Optional.ofNullable(readings.get(id));
    }

    void prune(Instant now, Predicate<ComputeId> exists) {
        samples.values().removeIf(sample -> sample.until().isBefore(now));
        failures.values().removeIf(at -> at.plus(FAILURE_LIFE).isBefore(now));
        comparisons.values().removeIf(last -> last.at().plus(COMPARISON_LIFE).isBefore(now));
        readings.keySet().removeIf(exists.negate());
        checks.keySet().removeIf(exists.negate());
        reported.retain(exists);
        unreported.retain(exists);
    }
}
