package dev.probesync.sim.health;

import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Batch;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import dev.probesync.sim.pod.Ask;
import dev.probesync.sim.pod.Network;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Probes every endpoint of the cluster's backend services at the check's interval. What to probe is worked out only
 * when an input changes, so a quiet round reads no object.
 */
public final class Health {
    private final Compute compute;
    private final Store store;
    private final Timeline timeline;
    private final Network network;
    private final Topology topology;
    private final Batch<Ref> stale;
    private final Map<Ref, Watched> backends = new ConcurrentHashMap<>();
    private final Set<Ref> inOrder = new LinkedHashSet<>();
    private final Map<String, Set<Ref>> byNamespace = new HashMap<>();
    private final List<Consumer<Key>> podListeners = new ArrayList<>();

    /** The checks as the probers still have them, while an edit is on its way. */
    private final Map<Ref, ObjectNode> outdated = new HashMap<>();

    private volatile Duration proberDelay = Duration.ZERO;
    private Instant lastEditArrives = Instant.EPOCH;

    /** Whether an endpoint gets traffic, and whether it would under the shadow check. */
    public record Traffic(String address, boolean healthy, boolean healthyInShadow) {}

    private static final class Watched {
        ObjectNode shadowCheck;
        volatile List<Endpoint> endpoints = List.of();
        Target target;
        Ref check;
        String protocol;
        String response;
        int interval;
        int timeout;
        int healthyThreshold;
        int unhealthyThreshold;
        int round;
        int fewest = Integer.MAX_VALUE;

        int healthy() {
            return (int) endpoints.stream().filter(endpoint -> endpoint.healthy).count();
        }
    }

    public Health(Store store, Compute compute, Timeline timeline, Network network) {
        this.store = store;
        this.compute = compute;
        this.timeline = timeline;
        this.network = network;
        this.topology = new Topology(store, compute);
        this.stale = new Batch<>(timeline, this::plan);
    }

    /** How long after an edit the probers take it up. */
    public void probersLate(Duration simulated) {
        proberDelay = simulated;
    }

    public boolean probersHave(Ref check) {
        return !outdated.containsKey(check);
    }

    /** From now on each endpoint is also probed with this check, which decides nothing. */
    public void shadow(Ref backend, ObjectNode check) {
        backends.get(backend).shadowCheck = check;
        plan(backend);
    }

    public List<Traffic> traffic(Ref backend) {
        Watched watched = backends.get(backend);
        return watched == null
                ? List.of()
                : watched.endpoints.stream()
                        .map(e -> new Traffic(e.address, e.healthy, e.shadow == null ? e.healthy : e.shadow.healthy))
                        .toList();
    }

    /** The backend services of a Service port: global ones first, then by name. */
    public List<Ref> backends(Target target) {
        return timeline.call(() -> byNamespace.getOrDefault(target.namespace(), Set.of()).stream()
                .filter(ref -> target.equals(backends.get(ref).target))
                .sorted(Comparator.comparing(Ref::path))
                .toList());
    }

    public int healthy(Ref backend) {
        Watched watched = backends.get(backend);
        return watched == null ? 0 : watched.healthy();
    }

    public int endpoints(Ref backend) {
        Watched watched = backends.get(backend);
        return watched == null ? 0 : watched.endpoints.size();
    }

    /** The lowest count of healthy endpoints since the last call. The first call starts the watch. */
    public int takeFewestHealthy(Ref backend) {
        return timeline.call(() -> {
            Watched watched = backends.get(backend);
            int fewest = Math.min(watched.fewest, watched.healthy());
            watched.fewest = watched.healthy();
            return fewest;
        });
    }

    /** 200 if a healthy endpoint also takes real traffic on its serving port, else 502, or 503 from a Gateway. */
    public int visit(Ref backend) {
        return timeline.call(() -> {
            Watched watched = backends.get(backend);
            boolean served = watched != null
                    && watched.endpoints.stream()
                            .filter(endpoint -> endpoint.healthy)
                            .flatMap(endpoint -> endpoint.hops.stream())
                            .anyMatch(hop -> network.peek(
                                                    hop.address(),
                                                    new Ask(
                                                            Ask.Caller.GOOGLE,
                                                            watched.protocol,
                                                            hop.servingPort(),
                                                            "/",
                                                            hop.ask().host()))
                                            .status()
                                    != 0);
            return served ? 200 : backend.name().startsWith(Names.GATEWAY_PREFIX) ? 503 : 502;
        });
    }

    /** The word for this backend in an Ingress's annotation. */
    public String summary(Ref backend) {
        Watched watched = backends.get(backend);
        if (watched == null || watched.endpoints.stream().allMatch(endpoint -> endpoint.probes == 0)) {
            return "Unknown";
        }
        return watched.healthy() > 0 ? "HEALTHY" : "UNHEALTHY";
    }

    /** The entries of a getHealth answer. Safe from any thread, and never waits for the timeline. */
    public List<ObjectNode> statuses(Ref backend, String group) {
        Watched watched = backends.get(backend);
        return watched == null
                ? List.of()
                : watched.endpoints.stream()
                        .filter(endpoint -> group.contains("/zones/" + endpoint.zone + "/"))
                        .map(Endpoint::status)
                        .toList();
    }

    /** Whether every endpoint has been probed often enough to have become healthy. */
    public boolean warmedUp() {
        return timeline.call(() -> backends.values().stream()
                .allMatch(watched ->
                        watched.endpoints.stream().allMatch(endpoint -> endpoint.probes >= watched.healthyThreshold)));
    }

    /** The readiness gate opens for a pod that passes any check, or that no load balancer checks. */
    public boolean opensGate(JsonNode pod) {
        Key key = Key.of(pod);
        boolean checked = false;
        for (Ref ref : byNamespace.getOrDefault(key.namespace(), Set.of())) {
            Watched watched = backends.get(ref);
            if (!ref.name().startsWith("k8s-be-") && Services.selects(store.get(watched.target.key()), pod)) {
                checked = true;
                String address = text(pod, "status", "podIP");
                if (watched.endpoints.stream()
                        .anyMatch(endpoint -> endpoint.healthy && endpoint.address.equals(address))) {
                    return true;
                }
            }
        }
        return !checked;
    }

    public void onPodHealthy(Consumer<Key> listener) {
        podListeners.add(listener);
    }

    public void changed(Change change) {
        Set<Ref> neighbours = byNamespace.getOrDefault(change.key().namespace(), Set.of());
        if (change.is(Kind.POD)) {
            for (Ref ref : neighbours) {
                ObjectNode service = store.get(backends.get(ref).target.key());
                if (Services.selects(service, change.before()) || Services.selects(service, change.after())) {
                    stale.add(ref);
                }
            }
        } else if (change.is(Kind.SERVICE) && change.touches("spec")) {
            topology.serviceChanged(change);
            neighbours.forEach(stale::add);
            inOrder.stream().filter(ref -> backends.get(ref).target == null).forEach(stale::add);
        } else if (change.is(Kind.NETWORK_POLICY)) {
            neighbours.forEach(stale::add);
        } else if (change.is(Kind.NODE)) {
            inOrder.forEach(stale::add);
        }
    }

    public void written(Compute.Write write) {
        Ref ref = write.ref();
        switch (ref.collection()) {
            case Ref.FIREWALLS -> inOrder.forEach(stale::add);
            case Ref.BACKENDS -> stale.add(ref);
            default -> {
                if (write.before() == null || (proberDelay.isZero() && probersHave(ref))) {
                    outdated.remove(ref);
                    takeUp(write);
                } else {
                    takeUpLate(write);
                }
            }
        }
    }

    /** Edits arrive in their order, even if the delay has shrunk between them. */
    private void takeUpLate(Compute.Write write) {
        Instant now = timeline.instant();
        lastEditArrives = Collections.max(List.of(lastEditArrives, now.plus(proberDelay)));
        outdated.putIfAbsent(write.ref(), write.before());
        timeline.timer(Duration.between(now, lastEditArrives), () -> {
            outdated.computeIfPresent(
                    write.ref(), (ref, old) -> Objects.equals(write.after(), compute.get(ref)) ? null : write.after());
            takeUp(write);
        });
    }

    private void takeUp(Compute.Write write) {
        Ref own = write.ref().sibling(Ref.BACKENDS);
        if (backends.containsKey(own)) {
            stale.add(own);
        }
        if (write.before() != null) {
            inOrder.stream()
                    .filter(backend -> write.ref().equals(backends.get(backend).check))
                    .forEach(stale::add);
        }
    }

    private void plan(Ref ref) {
        ObjectNode resource = compute.get(ref);
        Watched known = backends.get(ref);
        if (known != null && known.target != null) {
            byNamespace.get(known.target.namespace()).remove(ref);
        }
        if (resource == null
                || !(Topology.groupOf(resource).contains(Names.SHORT_UID) || topology.targetOf(resource) != null)
                || resource.path("healthChecks").isEmpty()) {
            if (known != null) {
                known.round++;
                backends.remove(ref);
                inOrder.remove(ref);
            }
            return;
        }
        Watched watched = backends.computeIfAbsent(ref, _ -> new Watched());
        inOrder.add(ref);
        watched.check = Ref.parse(text(resource.get("healthChecks").path(0)));
        watched.protocol = text(resource, "protocol");
        watched.target = topology.targetOf(resource);
        if (watched.target != null) {
            byNamespace
                    .computeIfAbsent(watched.target.namespace(), _ -> new LinkedHashSet<>())
                    .add(ref);
        }
        ObjectNode check = outdated.getOrDefault(watched.check, compute.get(watched.check));
        adopt(
                watched,
                check == null || watched.target == null
                        ? List.of()
                        : topology.endpoints(resource, check, watched.target, false));
        if (watched.shadowCheck != null && !watched.endpoints.isEmpty()) {
            List<Endpoint> shadows = topology.endpoints(resource, watched.shadowCheck, watched.target, true);
            for (int i = 0; i < shadows.size(); i++) {
                Endpoint endpoint = watched.endpoints.get(i);
                endpoint.shadow = shadows.get(i).inStateOf(endpoint.shadow == null ? endpoint : endpoint.shadow);
            }
        }
        watched.response = text(Checks.block(check), "response");
        watched.timeout = num(check, "timeoutSec");
        watched.healthyThreshold = num(check, "healthyThreshold");
        watched.unhealthyThreshold = num(check, "unhealthyThreshold");
        int interval = Json.numOr(15, check, "checkIntervalSec");
        if (interval != watched.interval) {
            watched.interval = interval;
            probeAll(watched, ++watched.round);
        }
    }

    /** An endpoint keeps its health through a change of check, until results say otherwise. */
    private static void adopt(Watched watched, List<Endpoint> planned) {
        Map<String, Endpoint> old = new HashMap<>();
        watched.endpoints.forEach(endpoint -> old.put(endpoint.id(), endpoint));
        List<Endpoint> next = new ArrayList<>();
        for (Endpoint fresh : planned) {
            Endpoint endpoint = old.getOrDefault(fresh.id(), fresh);
            endpoint.hops = fresh.hops;
            next.add(endpoint);
        }
        watched.endpoints = next;
        noteFewest(watched);
    }

    private void probeAll(Watched watched, int round) {
        if (round != watched.round) {
            return;
        }
        timeline.timer(Duration.ofSeconds(watched.interval), () -> probeAll(watched, round));
        for (Endpoint endpoint : watched.endpoints) {
            Endpoint shadow = endpoint.shadow;
            if (shadow != null) {
                shadow.record(
                        !shadow.hops.isEmpty()
                                && network.peek(
                                                        shadow.nextHop().address(),
                                                        shadow.nextHop().ask())
                                                .status()
                                        == 200,
                        watched.healthyThreshold,
                        watched.unhealthyThreshold);
            }
            if (endpoint.hops.isEmpty()) {
                record(watched, endpoint, false);
            } else if (!endpoint.asking) {
                endpoint.asking = true;
                Endpoint.Hop hop = endpoint.nextHop();
                network.probe(hop.address(), hop.ask(), watched.timeout, reply -> {
                    endpoint.asking = false;
                    record(
                            watched,
                            endpoint,
                            reply.status() == 200 && reply.body().contains(watched.response));
                });
            }
        }
    }

    private void record(Watched watched, Endpoint endpoint, boolean passed) {
        if (endpoint.record(passed, watched.healthyThreshold, watched.unhealthyThreshold)) {
            noteFewest(watched);
            if (passed && endpoint.pod != null) {
                podListeners.forEach(listener -> listener.accept(endpoint.pod));
            }
        }
    }

    private static void noteFewest(Watched watched) {
        if (watched.fewest != Integer.MAX_VALUE) {
            watched.fewest = Math.min(watched.fewest, watched.healthy());
        }
    }
}
