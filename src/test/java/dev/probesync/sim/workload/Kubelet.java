package dev.probesync.sim.workload;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Batch;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.health.Health;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Network;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Starts and stops pods, and keeps their conditions, the NEG readiness gate included. It runs no probes: a pod's
 * containers are ready once they have started, unless its app says otherwise.
 */
public final class Kubelet {
    public static final String GATE = "cloud.google.com/load-balancer-neg-ready";

    private static final Duration GATE_TIMEOUT = Duration.ofMinutes(10);
    /** The NEG controller looks at the timeout only when a pod changes, or at its resync. */
    private static final Duration GATE_RESYNC = Duration.ofMinutes(10);

    private static final Duration SHUTDOWN = Duration.ofSeconds(5);

    private final Store store;
    private final Timeline timeline;
    private final Network network;
    private final Health health;
    private final Batch<Key> stale;
    private final Map<String, App> images = new HashMap<>();
    private final Map<Key, App> overrides = new HashMap<>();
    private final Map<Key, Run> runs = new LinkedHashMap<>();
    private volatile Duration startup = Duration.ofSeconds(5);
    private volatile Duration clockAhead = Duration.ZERO;

    private static final class Run {
        String uid;
        String address = "";
        App app;
        boolean started;
        boolean warm;
        boolean stopping;
        boolean gateTimedOut;
    }

    public Kubelet(Store store, Timeline timeline, Network network, Health health) {
        this.store = store;
        this.timeline = timeline;
        this.network = network;
        this.health = health;
        this.stale = new Batch<>(timeline, this::sync);
        health.onPodHealthy(stale::add);
        timeline.timer(GATE_RESYNC, this::resyncGates);
    }

    private void resyncGates() {
        timeline.timer(GATE_RESYNC, this::resyncGates);
        runs.forEach((key, run) -> {
            if (run.gateTimedOut) {
                stale.add(key);
            }
        });
    }

    /** The nodes' clocks, by which conditions are dated, run this far ahead. */
    public void clockAhead(Duration offset) {
        clockAhead = offset;
    }

    public void startupTakes(Duration simulated) {
        startup = simulated;
    }

    /** What pods with this image run. Those that run already switch at once. */
    public void image(String image, App app) {
        timeline.run(() -> {
            if (images.put(image, app) != null) {
                runs.keySet().forEach(stale::add);
            }
        });
    }

    /** What one pod runs, whatever its image; null gives it back to its image. */
    public void run(Key pod, App app) {
        timeline.run(() -> {
            overrides.compute(pod, (key, old) -> app);
            stale.add(pod);
        });
    }

    /** Makes a pod's conditions look this much older. The API server alone sets creationTimestamp. */
    public void backdate(Key pod, Duration age) {
        timeline.run(() -> {
            JsonNode conditions = at(store.get(pod), "status", "conditions").deepCopy();
            for (JsonNode condition : conditions) {
                Instant since = Instant.parse(text(condition, "lastTransitionTime"));
                ((ObjectNode) condition)
                        .put("lastTransitionTime", since.minus(age).toString());
            }
            if (conditions.isArray()) {
                store.patchStatus(pod, obj("conditions", conditions));
            }
        });
    }

    public void changed(Change change) {
        if (change.is(Kind.POD)) {
            stale.add(change.key());
        }
    }

    private void sync(Key key) {
        ObjectNode pod = store.get(key);
        Run run = runs.get(key);
        if (run != null && !run.uid.equals(text(pod, "metadata", "uid"))) {
            network.stop(runs.remove(key).address);
            overrides.remove(key);
            run = null;
        }
        if (pod == null) {
            return;
        }
        if (run == null) {
            run = admit(key, pod);
        }
        if (Services.terminating(pod)) {
            stop(key, run);
        } else if (run.started) {
            App app = run.warm ? appOf(key, pod) : appOf(key, pod).whileWarmingUp();
            if (!app.equals(run.app)) {
                network.serve(run.address, app);
                run.app = app;
            }
            report(key, pod, run);
        }
    }

    private Run admit(Key key, ObjectNode pod) {
        Run run = new Run();
        run.uid = text(pod, "metadata", "uid");
        run.address = text(pod, "status", "podIP");
        run.started = !run.address.isEmpty();
        run.warm = run.started;
        runs.put(key, run);
        if (!run.started) {
            timeline.after(startup, () -> {
                run.address = network.newAddress();
                run.started = true;
                stale.add(key);
                timeline.after(appOf(key, pod).warmUp(), () -> {
                    run.warm = true;
                    stale.add(key);
                });
            });
        }
        if (gated(pod)) {
            timeline.timer(GATE_TIMEOUT, () -> run.gateTimedOut = true);
        }
        return run;
    }

    private void stop(Key key, Run run) {
        if (!run.stopping) {
            run.stopping = true;
            timeline.after(SHUTDOWN, () -> {
                if (run.uid.equals(text(store.get(key), "metadata", "uid"))) {
                    store.delete(key);
                }
            });
        }
    }

    private App appOf(Key key, JsonNode pod) {
        return overrides.containsKey(key)
                ? overrides.get(key)
                : Json.items(pod, "spec", "containers").stream()
                        .map(container -> images.get(text(container, "image")))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(App.SILENT);
    }

    private void report(Key key, ObjectNode pod, Run run) {
        boolean containers = run.app.ready();
        boolean gate = !gated(pod) || Services.holds(pod, GATE) || run.gateTimedOut || health.opensGate(pod);
        if (!text(pod, "status", "podIP").isEmpty()
                && Services.holds(pod, "ContainersReady") == containers
                && Services.holds(pod, "Ready") == (containers && gate)) {
            return;
        }
        List<ObjectNode> conditions = new ArrayList<>(List.of(
                condition(pod, "PodScheduled", true),
                condition(pod, "Initialized", true),
                condition(pod, "ContainersReady", containers),
                condition(pod, "Ready", containers && gate)));
        if (gated(pod)) {
            conditions.add(condition(pod, GATE, gate));
        }
        ObjectNode state =
                run.app.crashes() ? obj("waiting", obj("reason", "CrashLoopBackOff")) : obj("running", obj());
        List<ObjectNode> statuses = Json.items(pod, "spec", "containers").stream()
                .map(container -> obj(
                        "name",
                        text(container, "name"),
                        "image",
                        text(container, "image"),
                        "imageID",
                        "",
                        "ready",
                        containers,
                        "started",
                        containers,
                        "restartCount",
                        0,
                        "state",
                        state))
                .toList();
        store.patchStatus(
                key,
                obj(
                        "phase",
                        "Running",
                        "podIP",
                        run.address,
                        "hostIP",
                        text(
                                Json.at(store.get(Kind.NODE, "", text(pod, "spec", "nodeName")), "status", "addresses")
                                        .path(0),
                                "address"),
                        "podIPs",
                        List.of(obj("ip", run.address)),
                        "conditions",
                        conditions,
                        "containerStatuses",
                        statuses));
    }

    private ObjectNode condition(JsonNode pod, String type, boolean holds) {
        String status = holds ? "True" : "False";
        for (JsonNode old : at(pod, "status", "conditions")) {
            if (text(old, "type").equals(type) && text(old, "status").equals(status)) {
                return (ObjectNode) old;
            }
        }
        return obj(
                "type",
                type,
                "status",
                status,
                "lastTransitionTime",
                Instant.parse(timeline.stamp()).plus(clockAhead));
    }

    private static boolean gated(JsonNode pod) {
        return !at(pod, "spec", "readinessGates").isEmpty();
    }
}
