package dev.probesync.sim.workload;

import static dev.probesync.sim.base.Json.annotation;
import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.nameOf;
import static dev.probesync.sim.base.Json.namespaceOf;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One step of a Deployment's rollout. */
final class Deployments {
    private static final String REVISION = "deployment.kubernetes.io/revision";
    private static final String HASH = "pod-template-hash";

    private Deployments() {}

    static void step(Fleet fleet) {
        int replicas = fleet.replicas();
        JsonNode limits = at(fleet.spec, "strategy", "rollingUpdate");
        int surge = Fleet.amount(limits.path("maxSurge"), "25%", replicas, true);
        int unavailable =
                Math.max(Fleet.amount(limits.path("maxUnavailable"), "25%", replicas, false), surge == 0 ? 1 : 0);
        if (Json.flag(fleet.spec, "paused")) {
            scaleOnly(fleet, surge);
        } else {
            fleet.recordRevision();
            ensureReplicaSet(fleet);
            fleet.remove(fleet.updated(), fleet.updated().size() - replicas);
            if (text(fleet.spec, "strategy", "type").equals("Recreate")) {
                recreate(fleet);
            } else {
                roll(fleet, surge, unavailable);
            }
        }
        report(fleet);
    }

    /** Whether its controller has seen the latest spec, and reports only available pods of that spec. */
    static boolean complete(JsonNode deployment) {
        return num(deployment, "status", "observedGeneration") == num(deployment, "metadata", "generation")
                && Stream.of("replicas", "updatedReplicas", "availableReplicas")
                        .allMatch(count -> num(deployment, "status", count) == num(deployment, "spec", "replicas"));
    }

    private static void roll(Fleet fleet, int surge, int unavailable) {
        int replicas = fleet.replicas();
        add(
                fleet,
                fleet.hash,
                Math.min(
                        replicas - fleet.updated().size(),
                        replicas + surge - fleet.active().size()));
        int minimum = Math.max(0, replicas - unavailable);
        int newButUnready = fleet.updated().size() - Fleet.countReady(fleet.updated());
        int removable = fleet.active().size() - minimum - newButUnready;
        if (removable > 0) {
            fleet.remove(
                    fleet.outdated().stream().filter(pod -> !Fleet.ready(pod)).toList(), removable);
            fleet.remove(
                    fleet.outdated().stream().filter(Fleet::ready).toList(),
                    Fleet.countReady(fleet.active()) - minimum);
        }
    }

    private static void recreate(Fleet fleet) {
        fleet.outdated().forEach(fleet::remove);
        if (fleet.all().stream().allMatch(pod -> Fleet.hashOf(pod).equals(fleet.hash))) {
            add(fleet, fleet.hash, fleet.replicas() - fleet.updated().size());
        }
    }

    /** While paused, a changed template makes no new revision, but the number of pods is still kept. */
    private static void scaleOnly(Fleet fleet, int surge) {
        boolean midway = fleet.active().stream().map(Fleet::hashOf).distinct().count() > 1;
        int most = fleet.replicas() + (midway && fleet.replicas() > 0 ? surge : 0);
        fleet.remove(fleet.active(), fleet.active().size() - most);
        if (!fleet.latestHash().isEmpty()) {
            add(fleet, fleet.latestHash(), fleet.replicas() - fleet.active().size());
        }
    }

    private static void add(Fleet fleet, String hash, int count) {
        for (int i = 0; i < count; i++) {
            Key owner = replicaSet(fleet, hash);
            fleet.create(fleet.nextName(owner.name()), hash, fleet.store.get(owner), obj(HASH, hash), fleet.nextNode());
        }
    }

    private static void ensureReplicaSet(Fleet fleet) {
        Key key = replicaSet(fleet, fleet.hash);
        String revision = Integer.toString(fleet.history.revision);
        if (fleet.store.get(key) == null) {
            ObjectNode template =
                    Json.merged(fleet.spec.get("template"), obj("metadata", obj("labels", obj(HASH, fleet.hash))));
            ObjectNode selector = Json.merged(fleet.spec.get("selector"), obj("matchLabels", obj(HASH, fleet.hash)));
            fleet.store.create(Json.merged(
                    Kind.REPLICA_SET.object(key.namespace(), key.name()),
                    obj(
                            "metadata",
                                    obj(
                                            "labels",
                                            at(template, "metadata", "labels"),
                                            "annotations",
                                            obj(REVISION, revision),
                                            "ownerReferences",
                                            Fleet.ownedBy(fleet.workload)),
                            "spec", obj("replicas", 0, "selector", selector, "template", template))));
        }
        for (Key annotated : List.of(key, Key.of(fleet.workload))) {
            if (!annotation(fleet.store.get(annotated), REVISION).equals(revision)) {
                fleet.store.annotate(annotated, REVISION, revision);
            }
        }
    }

    private static void report(Fleet fleet) {
        for (String hash : fleet.history.templates.keySet()) {
            ObjectNode set = fleet.store.get(replicaSet(fleet, hash));
            int size = (int) fleet.active().stream()
                    .filter(pod -> Fleet.hashOf(pod).equals(hash))
                    .count();
            if (set != null && num(set, "spec", "replicas") != size) {
                fleet.store.patch(Key.of(set), obj("spec", obj("replicas", size)));
            }
        }
        int ready = Fleet.countReady(fleet.active());
        fleet.setStatus(
                fleet.workload,
                obj(
                        "replicas",
                        fleet.active().size(),
                        "updatedReplicas",
                        fleet.updated().size(),
                        "readyReplicas",
                        ready,
                        "availableReplicas",
                        ready));
    }

    private static Key replicaSet(Fleet fleet, String hash) {
        return new Key(Kind.REPLICA_SET, namespaceOf(fleet.workload), nameOf(fleet.workload) + "-" + hash);
    }
}
