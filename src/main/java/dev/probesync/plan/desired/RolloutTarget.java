package dev.probesync.plan.desired;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Cluster;
import dev.probesync.model.Pod;
import dev.probesync.model.Workload;
import dev.probesync.plan.observe.Evidence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the pods' probes call for, when they may disagree.
 *
 * @param byRevision what each revision's own probe calls for
 * @param byWorkload what each workload with a ready pod is heading for, the oldest workload first
 * @param held the workloads whose rollout need not finish: paused, partitioned, or a canary
 */
public record RolloutTarget(
        Map<String, DesiredCheck> byRevision, Map<Pod.Owner, DesiredCheck> byWorkload, Set<Pod.Owner> held) {
    /** {@code base} supplies what a probe does not name. */
    public static RolloutTarget of(Cluster cluster, Evidence evidence, Backend backend, Check base) {
        Map<String, DesiredCheck> byRevision = new HashMap<>();
        Map<Pod.Owner, List<DesiredCheck>> running = new LinkedHashMap<>();
        for (Pod pod : backend.pods()) {
            DesiredCheck own =
                    byRevision.computeIfAbsent(pod.revision(), r -> ProbeTranslator.of(cluster, backend, base, pod));
            if (backend.takesTraffic(pod)) {
                running.computeIfAbsent(pod.owner(), o -> new ArrayList<>()).add(own);
            }
        }
        Map<Pod.Owner, DesiredCheck> byWorkload = new LinkedHashMap<>();
        Set<Pod.Owner> held = new HashSet<>();
        running.forEach((owner, checks) -> {
            DesiredCheck youngest = checks.getLast();
            Optional<Workload> workload = checks.stream().allMatch(youngest::same)
                    ? Optional.empty()
                    : evidence.workload(backend.ref().namespace(), owner);
            // After an undo, an eviction or a scale-up, the youngest pod may be of the revision that is going away.
            Optional<DesiredCheck> newest = workload.map(w -> ProbeTranslator.of(
                            cluster,
                            backend,
                            base,
                            youngest.pod().running(w.template().containers())))
                    .flatMap(template -> checks.stream().filter(template::same).findFirst());
            byWorkload.put(owner, newest.orElse(youngest));
            // A Rollout that cannot be read may be at any step of a canary.
            if (workload.map(Workload::held).orElse(owner.kind().equals("Rollout"))) {
                held.add(owner);
            }
        });
        return new RolloutTarget(byRevision, byWorkload, held);
    }

    /** The different checks that the workloads call for. */
    public List<DesiredCheck> usable() {
        Set<String> seen = new HashSet<>();
        return byWorkload.values().stream()
                .filter(d -> d.check().isPresent() && seen.add(d.key()))
                .toList();
    }

    public DesiredCheck of(Pod pod) {
        return requireNonNull(byRevision.get(pod.revision()));
    }

    /** Whether the pod's own workload has a newer revision with another probe. */
    public boolean outdated(Pod pod) {
        return !byWorkload.getOrDefault(pod.owner(), of(pod)).same(of(pod));
    }

    /** Whether the pod is being replaced, by a rollout that must finish. */
    public boolean outgoing(Pod pod) {
        return outdated(pod) && !held.contains(pod.owner());
    }
}
