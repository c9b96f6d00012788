package dev.probesync.sim.workload;

import dev.probesync.sim.base.Batch;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the pods of every Deployment, StatefulSet and DaemonSet in the store, however it got there. */
public final class Controllers {
    private static final Set<Kind> KINDS = Set.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.DAEMON_SET);

    private final Store store;
    private final Timeline timeline;
    private final Batch<Key> stale;
    private final Map<Key, Fleet.History> histories = new HashMap<>();
    private volatile boolean realDeployments;

    public Controllers(Store store, Timeline timeline) {
        this.store = store;
        this.timeline = timeline;
        this.stale = new Batch<>(timeline, this::sync);
    }

    /** From now on kube-controller-manager keeps the pods of Deployments. */
    public void leaveDeployments() {
        realDeployments = true;
    }

    public void changed(Change change) {
        if (change.is(Kind.POD) && Fleet.ownerOf(change.object()) != null) {
            stale.add(Fleet.ownerOf(change.object()));
        } else if (KINDS.contains(change.key().kind()) && change.touches("spec")) {
            stale.add(change.key());
        } else if (change.is(Kind.NODE)) {
            store.list(Kind.DAEMON_SET, Store.ALL).forEach(set -> stale.add(Key.of(set)));
        }
    }

    /** The template before the latest, which is what {@code kubectl rollout undo} goes back to. */
    public JsonNode previousTemplate(Key workload) {
        return timeline.call(() -> {
            List<JsonNode> templates =
                    List.copyOf(histories.get(workload).templates.values());
            if (templates.size() < 2) {
                throw new IllegalStateException(workload + " has no earlier revision");
            }
            return templates.get(templates.size() - 2);
        });
    }

    /** Whether all the pods that should exist do, are Ready and have the current template, and no others are left. */
    public boolean rolledOut(Key workload) {
        if (left(workload)) {
            ObjectNode deployment = store.get(workload);
            return Deployments.complete(deployment)
                    && pods(workload).size() == Json.num(deployment, "spec", "replicas");
        }
        return timeline.call(() -> {
            Fleet fleet = new Fleet(store, store.get(workload), new Fleet.History());
            int wanted = workload.kind().equals(Kind.DAEMON_SET) ? fleet.nodes().size() : fleet.replicas();
            return fleet.all().size() == wanted && Fleet.countReady(fleet.updated()) == wanted;
        });
    }

    public List<ObjectNode> pods(Key workload) {
        return store.list(Kind.POD, workload.namespace()).stream()
                .filter(pod -> workload.equals(Fleet.ownerOf(pod)))
                .toList();
    }

    private boolean left(Key workload) {
        return realDeployments && workload.kind().equals(Kind.DEPLOYMENT);
    }

    private void sync(Key key) {
        if (left(key)) {
            return;
        }
        ObjectNode workload = store.get(key);
        if (workload == null) {
            // Pods whose workload was never here, as in a recorded run, are left alone.
            if (histories.containsKey(key)) {
                pods(key).stream()
                        .filter(pod -> !Services.terminating(pod))
                        .forEach(pod -> store.terminate(Key.of(pod)));
                histories
                        .remove(key)
                        .templates
                        .keySet()
                        .forEach(hash ->
                                store.delete(new Key(Kind.REPLICA_SET, key.namespace(), key.name() + "-" + hash)));
            }
            return;
        }
        Fleet fleet = new Fleet(store, workload, histories.computeIfAbsent(key, _ -> new Fleet.History()));
        if (key.kind().equals(Kind.DEPLOYMENT)) {
            Deployments.step(fleet);
        } else if (key.kind().equals(Kind.STATEFUL_SET)) {
            StatefulSets.step(fleet);
        } else {
            DaemonSets.step(fleet);
        }
    }
}
