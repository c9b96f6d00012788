package dev.probesync.sim.ingress;

import static dev.probesync.sim.base.Json.annotation;
import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** When the controller syncs what: its queue, its triggers, its retries, and the ways a test can hold it up. */
public final class IngressController {
    public static final String BACKENDS = "ingress.kubernetes.io/backends";

    private static final Duration FIRST_RETRY = Duration.ofSeconds(5);

    private final Store store;
    private final Compute compute;
    private final Timeline timeline;
    private final Function<Ref, String> health;
    private final Events events;
    private final BackendSync backends;
    private final FirewallSync firewall;
    private final Set<Key> queue = new LinkedHashSet<>();
    private final Map<Key, Map<Ref, Backend>> serving = new HashMap<>();
    private final Map<Key, Failure> failures = new HashMap<>();
    private volatile Flags flags = Flags.DEFAULT;
    private volatile Duration syncTime = Duration.ofMillis(200);
    private int resyncTimer;
    private boolean working;
    private boolean firewallQueued;
    private boolean firewallWorking;
    private boolean stalled;
    private boolean stopped;

    private record Failure(String message, int count) {}

    public IngressController(Store store, Compute compute, Timeline timeline, Function<Ref, String> health) {
        this.store = store;
        this.compute = compute;
        this.timeline = timeline;
        this.health = health;
        this.events = new Events(store, timeline);
        this.backends = new BackendSync(store, compute);
        this.firewall = new FirewallSync(store, compute, events);
        resyncEvery(Duration.ofMinutes(10));
    }

    public void flags(Flags newFlags) {
        flags = newFlags;
    }

    /** How long a sync takes. Ingresses go one at a time; the firewall has a controller of its own. */
    public void syncTakes(Duration simulated) {
        syncTime = simulated;
    }

    /** Restarts the period from now. */
    public void resyncEvery(Duration period) {
        timeline.run(() -> {
            int timer = ++resyncTimer;
            timeline.timer(period, () -> {
                if (timer == resyncTimer) {
                    resyncEvery(period);
                    resync();
                }
            });
        });
    }

    /** Queues the firewall and every Ingress. */
    public void resync() {
        timeline.run(() -> {
            enqueueFirewall();
            ours(Store.ALL).forEach(ingress -> enqueue(Key.of(ingress)));
        });
    }

    /** Work piles up until {@link #resume}. */
    public void stall() {
        timeline.run(() -> stalled = true);
    }

    /** Changes go unnoticed until the first resync after {@link #resume}. */
    public void stop() {
        timeline.run(() -> {
            stopped = true;
            queue.clear();
            firewallQueued = false;
        });
    }

    public void resume() {
        timeline.run(() -> {
            stalled = false;
            stopped = false;
            kick();
        });
    }

    /** Whether either controller has work left. */
    public boolean busy() {
        return firewallQueued || !queue.isEmpty();
    }

    /** The warning of a sync that got past the backends, such as for a missing TLS Secret. It holds no check up. */
    public void warnAboutTls(String namespace, String name) {
        warn(
                namespace,
                name,
                "load balancer syncing routine: error initializing translator env: secrets \"tls\" not found");
    }

    /** The warning that a new Ingress or port often gets in its first seconds. The Event stays. */
    public void warnAboutNeg(String namespace, String name) {
        warn(
                namespace,
                name,
                "backend syncing routine: googleapi: Error 404: The resource 'projects/p/zones/z/networkEndpointGroups/k8s1' was not found, notFound");
    }

    private void warn(String namespace, String name, String routine) {
        timeline.run(() -> Optional.ofNullable(store.get(Kind.INGRESS, namespace, name))
                .ifPresent(ingress ->
                        events.raise(ingress, "Warning", "Sync", "Error syncing to GCP: error running " + routine)));
    }

    /** Why the latest sync of this Ingress failed, if it did. */
    public Optional<String> failure(String namespace, String name) {
        return timeline.call(() -> Optional.ofNullable(failures.get(new Key(Kind.INGRESS, namespace, name)))
                .map(Failure::message));
    }

    public void changed(Change change) {
        if (change.is(Kind.INGRESS)) {
            if (edited(change)
                    && (Translation.classOf(change.before()) != null || Translation.classOf(change.after()) != null)) {
                enqueueFirewall();
                enqueue(change.key());
            }
        } else if (change.is(Kind.SERVICE)) {
            for (Key ingress : users(change.key())) {
                enqueueFirewall();
                enqueue(ingress);
            }
        } else if (change.is(Kind.BACKEND_CONFIG)) {
            // The firewall does not watch BackendConfigs, which is why it lags.
            store.list(Kind.SERVICE, change.key().namespace()).stream()
                    .filter(service -> text(Translation.configAnnotation(service))
                            .contains('"' + change.key().name() + '"'))
                    .flatMap(service -> users(Key.of(service)).stream())
                    .forEach(this::enqueue);
        }
    }

    /** Our own writes do not count, so that they never happen to hide the firewall's lag. */
    private static boolean edited(Change change) {
        ObjectNode withoutOurs = obj(BACKENDS, null);
        return change.touches("spec")
                || !Json.merged(at(change.before(), "metadata", "annotations"), withoutOurs)
                        .equals(Json.merged(at(change.after(), "metadata", "annotations"), withoutOurs));
    }

    private List<Key> users(Key service) {
        return ours(service.equals(Translation.SYSTEM_DEFAULT) ? Store.ALL : service.namespace()).stream()
                .filter(ingress -> Translation.uses(ingress, service))
                .map(Key::of)
                .toList();
    }

    private List<ObjectNode> ours(String namespace) {
        return store.list(Kind.INGRESS, namespace).stream()
                .filter(ingress -> Translation.classOf(ingress) != null)
                .toList();
    }

    private void enqueue(Key key) {
        if (!stopped) {
            queue.add(key);
            kick();
        }
    }

    private void enqueueFirewall() {
        firewallQueued |= !stopped;
        kick();
    }

    private void syncFirewall() {
        if (!stalled && firewallQueued) {
            firewall.sync(ours(Store.ALL));
            firewallQueued = false;
        }
        firewallWorking = false;
        kick();
    }

    private void kick() {
        if (!firewallWorking && !stalled && firewallQueued) {
            firewallWorking = true;
            timeline.after(syncTime, this::syncFirewall);
        }
        if (!working && !stalled && !queue.isEmpty()) {
            working = true;
            timeline.after(syncTime, this::work);
        }
    }

    private void work() {
        if (!stalled && !queue.isEmpty()) {
            Key key = queue.iterator().next();
            sync(key);
            queue.remove(key);
        }
        working = false;
        kick();
    }

    private void sync(Key key) {
        ObjectNode ingress = store.get(key);
        if (Translation.classOf(ingress) == null) {
            failures.remove(key);
            serve(key, Map.of());
            return;
        }
        Translation translation = Translation.of(store, ingress);
        // The NEG controller is a separate loop, which an Ingress's errors do not stop.
        translation.backends().stream()
                .filter(Backend::neg)
                .forEach(backend -> Negs.announce(store, Key.of(backend.service()), backend.number(), true));
        if (!translation.errors().isEmpty()) {
            fail(
                    ingress,
                    "Translate",
                    "Translation failed: invalid ingress spec: " + String.join("; ", translation.errors()));
            return;
        }
        Map<Ref, Backend> synced = new LinkedHashMap<>();
        for (Backend backend : translation.backends()) {
            String error = backends.sync(backend, flags);
            if (error != null) {
                fail(
                        ingress,
                        "Sync",
                        "Error syncing to GCP: error running backend syncing routine: error ensuring health check: "
                                + error);
                return;
            }
            synced.put(backend.check().sibling(Ref.BACKENDS), backend);
        }
        failures.remove(key);
        serve(key, synced);
        publish(ingress, synced.keySet());
    }

    /** Deletes what this Ingress was the last to use. */
    private void serve(Key ingress, Map<Ref, Backend> now) {
        Map<Ref, Backend> before = Objects.requireNonNullElse(serving.put(ingress, now), Map.of());
        before.forEach((ref, backend) -> {
            if (!now.containsKey(ref) && serving.values().stream().noneMatch(used -> used.containsKey(ref))) {
                compute.delete(Compute.Author.INGRESS_CONTROLLER, ref);
                compute.delete(Compute.Author.INGRESS_CONTROLLER, backend.check());
                String group = "/" + backend.negName();
                if (compute.list(Ref.PROJECT, Ref.BACKENDS).stream()
                        .noneMatch(other ->
                                text(other.path("backends").path(0), "group").endsWith(group))) {
                    Negs.announce(store, Key.of(backend.service()), backend.number(), false);
                }
            }
        });
    }

    private void publish(ObjectNode ingress, Set<Ref> refs) {
        Map<String, String> states = new TreeMap<>();
        refs.forEach(ref -> states.put(ref.name(), health.apply(ref)));
        String value = Json.tree(states).toString();
        if (!value.equals(annotation(ingress, BACKENDS))) {
            store.annotate(Key.of(ingress), BACKENDS, value);
        }
        if (at(ingress, "status", "loadBalancer", "ingress").isEmpty()) {
            String address = "203.0.113." + (serving.size() % 250 + 1);
            store.patchStatus(Key.of(ingress), obj("loadBalancer", obj("ingress", List.of(obj("ip", address)))));
        }
    }

    private void fail(ObjectNode ingress, String reason, String message) {
        Key key = Key.of(ingress);
        events.raise(ingress, "Warning", reason, message);
        Failure failure = new Failure(message, failures.containsKey(key) ? failures.get(key).count + 1 : 0);
        failures.put(key, failure);
        timeline.timer(FIRST_RETRY.multipliedBy(1L << Math.min(failure.count, 7)), () -> {
            if (failure.equals(failures.get(key))) {
                enqueue(key);
            }
        });
    }
}
