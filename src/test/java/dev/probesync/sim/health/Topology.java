package dev.probesync.sim.health;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Firewalls;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.ingress.Negs;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import dev.probesync.sim.pod.Ask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Works out a backend's endpoints, and where a probe of each one lands. */
final class Topology {
    private final Store store;
    private final Compute compute;
    private final Map<String, Target> negs = new HashMap<>();
    private final Map<Integer, Target> nodePorts = new HashMap<>();

    Topology(Store store, Compute compute) {
        this.store = store;
        this.compute = compute;
    }

    void serviceChanged(Change change) {
        Key key = change.key();
        for (JsonNode port : at(change.before(), "spec", "ports")) {
            nodePorts.remove(num(port, "nodePort"));
        }
        for (JsonNode port : at(change.after(), "spec", "ports")) {
            Target target = new Target(key.namespace(), key.name(), num(port, "port"));
            negs.put(Negs.name(change.after(), target.port()), target);
            if (port.has("nodePort")) {
                nodePorts.put(num(port, "nodePort"), target);
            }
        }
    }

    static String groupOf(JsonNode backendService) {
        String link = text(at(backendService, "backends").path(0), "group");
        return link.substring(link.lastIndexOf('/') + 1);
    }

    /** Null while no such Service exists. */
    Target targetOf(JsonNode backendService) {
        String group = groupOf(backendService);
        return group.equals(Names.INSTANCE_GROUP) ? nodePorts.get(num(backendService, "port")) : negs.get(group);
    }

    /** For the shadow check the firewall is taken to be open, as it is where nobody has moved a port. */
    List<Endpoint> endpoints(JsonNode backendService, JsonNode check, Target target, boolean shadow) {
        List<ObjectNode> firewalls = compute.list(compute.networkProject(), Ref.FIREWALLS);
        BiPredicate<String, Integer> open =
                (address, port) -> shadow || Firewalls.admitProbers(firewalls, address, port);
        ObjectNode service = store.get(target.key());
        JsonNode targetPort = at(Services.port(service, Json.tree(target.port())), "targetPort");
        if (groupOf(backendService).equals(Names.INSTANCE_GROUP)) {
            return nodes(num(backendService, "port"), targetPort, check, open);
        }
        List<Endpoint> endpoints = new ArrayList<>();
        List<ObjectNode> policies = store.list(Kind.NETWORK_POLICY, target.namespace());
        for (ObjectNode pod : running(service)) {
            int serving = targetPort.isMissingNode() ? 0 : Services.containerPort(pod, targetPort);
            if (serving != 0) {
                Endpoint endpoint = new Endpoint(
                        text(pod, "status", "podIP"),
                        serving,
                        store.get(Kind.NODE, "", text(pod, "spec", "nodeName")),
                        Key.of(pod));
                int port = probedPort(check, serving);
                if (open.test(endpoint.address, port) && NetworkPolicies.admitProbers(policies, pod, port)) {
                    endpoint.hops = List.of(hop(pod, endpoint, check, port, serving));
                }
                endpoints.add(endpoint);
            }
        }
        return endpoints;
    }

    /** The probed port belongs to whichever Service holds it as a nodePort, and kube-proxy uses Ready pods only. */
    private List<Endpoint> nodes(
            int nodePort, JsonNode servingPort, JsonNode check, BiPredicate<String, Integer> open) {
        int port = probedPort(check, nodePort);
        Target reached = nodePorts.get(port);
        ObjectNode service = reached == null ? null : store.get(reached.key());
        List<ObjectNode> pods = running(service).stream()
                .filter(pod -> Services.holds(pod, "Ready"))
                .toList();
        boolean local = text(service, "spec", "externalTrafficPolicy").equals("Local");
        List<Endpoint> endpoints = new ArrayList<>();
        for (ObjectNode node : store.list(Kind.NODE, Store.ALL)) {
            Endpoint endpoint =
                    new Endpoint(text(at(node, "status", "addresses").path(0), "address"), nodePort, node, null);
            List<Endpoint.Hop> hops = new ArrayList<>();
            for (ObjectNode pod : pods) {
                int podPort = Services.containerPort(
                        pod, at(Services.port(service, Json.tree(reached.port())), "targetPort"));
                // Only Local keeps the prober's address; otherwise the pod sees a node's, which we take to be admitted.
                if (!local
                        || (text(pod, "spec", "nodeName").equals(endpoint.node)
                                && NetworkPolicies.admitProbers(
                                        store.list(Kind.NETWORK_POLICY, reached.namespace()), pod, podPort))) {
                    hops.add(hop(pod, endpoint, check, podPort, Services.containerPort(pod, servingPort)));
                }
            }
            endpoint.hops = open.test(endpoint.address, port) ? hops : List.of();
            endpoints.add(endpoint);
        }
        return endpoints;
    }

    private List<ObjectNode> running(JsonNode service) {
        return service == null
                ? List.of()
                : Services.pods(store, service).stream()
                        .filter(pod -> !Services.terminating(pod)
                                && !text(pod, "status", "podIP").isEmpty())
                        .toList();
    }

    private static int probedPort(JsonNode check, int serving) {
        JsonNode block = Checks.block(check);
        int fallback = text(check, "type").equals("HTTP") ? 80 : 443;
        return text(block, "portSpecification").equals("USE_SERVING_PORT")
                ? serving
                : Json.numOr(fallback, block, "port");
    }

    private static Endpoint.Hop hop(JsonNode pod, Endpoint endpoint, JsonNode check, int port, int serving) {
        JsonNode block = Checks.block(check);
        String address = text(pod, "status", "podIP");
        Ask ask = new Ask(
                Ask.Caller.GOOGLE,
                text(check, "type"),
                port,
                Json.textOr("/", block, "requestPath"),
                Json.textOr(endpoint.address, block, "host"));
        return new Endpoint.Hop(address, ask, serving);
    }
}
