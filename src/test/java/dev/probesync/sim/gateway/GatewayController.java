package dev.probesync.sim.gateway;

import static dev.probesync.sim.base.Json.annotation;
import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.ComputeError;
import dev.probesync.sim.compute.Firewalls;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.ingress.Negs;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One backend service and health check per Gateway and Service port, recomputed whole on every sync. */
public final class GatewayController {
    public static final String NAME = "networking.gke.io/gateway";

    private static final Compute.Author US = Compute.Author.GATEWAY_CONTROLLER;
    private static final Set<Kind> INPUTS =
            Set.of(Kind.GATEWAY, Kind.HTTP_ROUTE, Kind.REFERENCE_GRANT, Kind.HEALTH_CHECK_POLICY, Kind.SERVICE);
    private static final Duration RESYNC = Duration.ofMinutes(5);

    private static final Ref FIREWALL =
            new Ref(Ref.PROJECT, Ref.GLOBAL, Ref.FIREWALLS, Names.GATEWAY_PREFIX + "l7-default-global");

    private final Store store;
    private final Compute compute;
    private final Timeline timeline;
    private final Set<Ref> created = new LinkedHashSet<>();

    /** In order of arrival, because creationTimestamp cannot order two policies of the same second. */
    private final Set<Key> policiesByAge = new LinkedHashSet<>();

    /** The Gateways that an invalid route stops, with GKE's message. They keep the checks that they last had. */
    private final Map<Key, String> errors = new HashMap<>();

    private final Map<Key, Set<Ref>> lastChecks = new HashMap<>();

    private volatile Duration syncTime = Duration.ofSeconds(1);
    private boolean inUse;
    private boolean queued;
    private boolean stalled;

    public GatewayController(Store store, Compute compute, Timeline timeline) {
        this.store = store;
        this.compute = compute;
        this.timeline = timeline;
    }

    public void syncTakes(Duration simulated) {
        syncTime = simulated;
    }

    public void stall() {
        timeline.run(() -> stalled = true);
    }

    public void resume() {
        timeline.run(() -> stalled = false);
        resync();
    }

    public void resync() {
        timeline.run(() -> {
            if (inUse && !queued) {
                queued = true;
                timeline.after(syncTime, this::sync);
            }
        });
    }

    public void changed(Change change) {
        if (change.is(Kind.HEALTH_CHECK_POLICY)) {
            if (change.after() == null) {
                policiesByAge.remove(change.key());
            } else {
                policiesByAge.add(change.key());
            }
        }
        if (INPUTS.contains(change.key().kind()) && change.touches("spec")) {
            if (!inUse && !change.is(Kind.SERVICE)) {
                inUse = true;
                timeline.timer(RESYNC, this::periodically);
            }
            resync();
        }
    }

    private void periodically() {
        timeline.timer(RESYNC, this::periodically);
        resync();
    }

    private void sync() {
        queued = false;
        if (stalled) {
            return;
        }
        Policies policies = new Policies(store, policiesByAge);
        Map<Key, Set<Ref>> checks = new LinkedHashMap<>();
        store.list(Kind.GATEWAY, Store.ALL).stream()
                .filter(Routes::ours)
                .forEach(gateway -> checks.put(Key.of(gateway), new LinkedHashSet<>()));
        findErrors();
        store.list(Kind.HTTP_ROUTE, Store.ALL).forEach(route -> syncRoute(route, policies, checks));
        errors.keySet().forEach(gateway -> checks.put(gateway, lastChecks.getOrDefault(gateway, Set.of())));
        lastChecks.clear();
        lastChecks.putAll(checks);
        checks.forEach(this::publish);
        policies.reasons()
                .forEach((key, reason) -> setStatus(
                        store.get(key),
                        "conditions",
                        List.of(condition(store.get(key), at(store.get(key), "status"), "Attached", reason))));
        Set<Ref> used = checks.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        for (Ref check : List.copyOf(created)) {
            if (!used.contains(check)) {
                compute.delete(US, check.sibling(Ref.BACKENDS));
                compute.delete(US, check);
                created.remove(check);
            }
        }
        if (!compute.sharedVpc()) {
            if (used.isEmpty()) {
                compute.delete(US, FIREWALL);
            } else {
                compute.put(
                        US,
                        FIREWALL,
                        Firewalls.rule(
                                        Ref.PROJECT,
                                        "GKE Gateway firewall rule",
                                        Firewalls.PROBER_RANGES,
                                        List.of("0-65535"))
                                .without("targetTags"));
            }
        }
    }

    private void findErrors() {
        errors.clear();
        for (ObjectNode route : store.list(Kind.HTTP_ROUTE, Store.ALL)) {
            for (JsonNode parentRef : at(route, "spec", "parentRefs")) {
                ObjectNode gateway = Routes.unsupported(route) ? Routes.parent(store, route, parentRef) : null;
                if (gateway != null && Routes.admitted(store, gateway, route, parentRef)) {
                    errors.put(
                            Key.of(gateway),
                            "error cause: no-error-isolation: Error GWCER104: HTTPRoute "
                                    + Key.of(route).name() + " redirects to a port.");
                }
            }
        }
    }

    /** A condition that is false while an invalid route stops the Gateway. */
    private ObjectNode synced(JsonNode gateway, JsonNode object, JsonNode previous, String type, String failure) {
        String error = errors.get(Key.of(gateway));
        return error == null
                ? condition(object, previous, type, type)
                : condition(object, previous, type, failure).put("message", error);
    }

    private void syncRoute(ObjectNode route, Policies policies, Map<Key, Set<Ref>> checks) {
        List<JsonNode> old = Json.items(route, "status", "parents");
        List<JsonNode> parents = new ArrayList<>(old.stream()
                .filter(parent -> !text(parent, "controllerName").equals(NAME))
                .toList());
        for (JsonNode parentRef : at(route, "spec", "parentRefs")) {
            ObjectNode gateway = Routes.parent(store, route, parentRef);
            if (gateway == null) {
                continue;
            }
            boolean admitted = Routes.admitted(store, gateway, route, parentRef);
            String resolved = "ResolvedRefs";
            for (JsonNode ref : Routes.backendRefs(route)) {
                String reason = Routes.resolve(store, route, ref);
                if (!reason.equals("ResolvedRefs")) {
                    resolved = reason;
                } else if (admitted && !errors.containsKey(Key.of(gateway))) {
                    checks.computeIfAbsent(Key.of(gateway), _ -> new LinkedHashSet<>())
                            .add(syncBackend(gateway, Routes.service(route, ref), num(ref, "port"), policies));
                }
            }
            JsonNode previous = old.stream()
                    .filter(parent -> parent.path("parentRef").equals(parentRef))
                    .findFirst()
                    .orElse(null);
            parents.add(obj(
                    "parentRef",
                    parentRef,
                    "controllerName",
                    NAME,
                    "conditions",
                    List.of(
                            condition(route, previous, "Accepted", admitted ? "Accepted" : "NotAllowedByListeners"),
                            condition(route, previous, "ResolvedRefs", resolved),
                            synced(gateway, route, previous, "Reconciled", "ReconciliationFailed"))));
        }
        if (!parents.equals(old)) {
            setStatus(route, "parents", parents);
        }
    }

    private Ref syncBackend(JsonNode gateway, Key key, int port, Policies policies) {
        String gatewayClass = text(gateway, "spec", "gatewayClassName");
        boolean regional = gatewayClass.equals("gke-l7-rilb") || gatewayClass.startsWith("gke-l7-regional-");
        String scheme = gatewayClass.equals("gke-l7-gxlb")
                ? "EXTERNAL"
                : gatewayClass.contains("external") ? "EXTERNAL_MANAGED" : "INTERNAL_MANAGED";
        ObjectNode service = store.get(key);
        String declared = text(Services.port(service, Json.tree(port)), "appProtocol");
        String protocol = Checks.speaksHttp(declared) ? declared : "HTTP";
        Ref check = Ref.check(
                regional ? Ref.REGION : Ref.GLOBAL, Names.gateway(Key.of(gateway), key.namespace(), key.name(), port));
        String description = obj(
                        "k8sResource",
                        "/namespaces/" + key.namespace() + "/services/" + key.name(),
                        "k8sCluster",
                        "/projects/" + Ref.PROJECT + "/locations/us-central1/clusters/demo")
                .toString();
        try {
            compute.put(US, check, policies.check(key, protocol).put("description", description));
        } catch (ComputeError e) {
            // Policies are validated beforehand, so someone's operation is running on the check.
            timeline.timer(Duration.ofSeconds(5), this::resync);
        }
        String neg = Negs.name(service, port);
        compute.put(
                US,
                check.sibling(Ref.BACKENDS),
                Negs.backendService(check, "networkEndpointGroups", neg, scheme, protocol)
                        .put("description", description));
        created.add(check);
        JsonNode request = Json.parseOrMissing(annotation(service, Negs.REQUEST));
        if (!request.path("exposed_ports").has(Integer.toString(port))) {
            store.annotate(
                    key,
                    Negs.REQUEST,
                    Json.merged(request, obj("exposed_ports", obj(Integer.toString(port), obj())))
                            .toString());
        }
        Negs.announce(store, key, port, true);
        return check;
    }

    private void publish(Key key, Set<Ref> checks) {
        ObjectNode gateway = store.get(key);
        if (gateway == null) {
            return;
        }
        ObjectNode annotations = obj(
                "networking.gke.io/health-checks", paths(checks.stream()),
                "networking.gke.io/backend-services", paths(checks.stream().map(check -> check.sibling(Ref.BACKENDS))));
        if (!compute.sharedVpc()) {
            annotations.put("networking.gke.io/firewalls", paths(Stream.of(FIREWALL)));
        }
        JsonNode current = at(gateway, "metadata", "annotations");
        if (!Json.merged(current, annotations).equals(current)) {
            store.patch(key, obj("metadata", obj("annotations", annotations)));
        }
        JsonNode status = gateway.path("status");
        setStatus(
                gateway,
                "conditions",
                List.of(
                        condition(gateway, status, "Accepted", "Accepted"),
                        synced(gateway, gateway, status, "Programmed", "Invalid")));
    }

    /** GKE writes these with the project's number, not its id. */
    private static String paths(Stream<Ref> refs) {
        return refs.map(ref -> "/" + ref.path().replace(Ref.PROJECT + "/", "123456789012/"))
                .sorted()
                .collect(Collectors.joining(", "));
    }

    private void setStatus(ObjectNode object, String field, List<? extends JsonNode> value) {
        if (object != null && !at(object, "status", field).equals(Json.tree(value))) {
            store.patchStatus(Key.of(object), obj(field, value));
        }
    }

    /** A condition is true when its reason repeats its type. */
    private ObjectNode condition(JsonNode object, JsonNode previous, String type, String reason) {
        String since = Json.items(previous, "conditions").stream()
                .filter(old ->
                        text(old, "type").equals(type) && text(old, "reason").equals(reason))
                .map(old -> text(old, "lastTransitionTime"))
                .findFirst()
                .orElseGet(timeline::stamp);
        return obj(
                "type",
                type,
                "status",
                reason.equals(type) ? "True" : "False",
                "reason",
                reason,
                "message",
                reason.equals(type) ? "" : type + " is false: " + reason,
                "observedGeneration",
                num(object, "metadata", "generation"),
                "lastTransitionTime",
                since);
    }
}
