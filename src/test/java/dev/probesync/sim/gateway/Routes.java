package dev.probesync.sim.gateway;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.namespaceOf;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The Gateway API's rules for attaching a route to a Gateway and a Service to a route. */
final class Routes {
    private Routes() {}

    /** The Gateway that a parentRef names, if it is one of GKE's single-cluster ones, else null. */
    static ObjectNode parent(Store store, JsonNode route, JsonNode ref) {
        if (!Json.textOr("Gateway", ref, "kind").equals("Gateway")
                || !Json.textOr(Kind.GATEWAY.group(), ref, "group").equals(Kind.GATEWAY.group())) {
            return null;
        }
        ObjectNode gateway =
                store.get(Kind.GATEWAY, Json.textOr(namespaceOf(route), ref, "namespace"), text(ref, "name"));
        return ours(gateway) ? gateway : null;
    }

    static boolean ours(JsonNode gateway) {
        String name = text(gateway, "spec", "gatewayClassName");
        return name.startsWith("gke-l7-") && !name.endsWith("-mc");
    }

    static boolean admitted(Store store, JsonNode gateway, JsonNode route, JsonNode ref) {
        for (JsonNode listener : at(gateway, "spec", "listeners")) {
            JsonNode namespaces = at(listener, "allowedRoutes", "namespaces");
            boolean named = (!ref.has("sectionName") || text(ref, "sectionName").equals(text(listener, "name")))
                    && (!ref.has("port") || num(ref, "port") == num(listener, "port"));
            boolean allowed = switch (text(namespaces, "from")) {
                case "All" -> true;
                case "Selector" ->
                    Services.matches(namespaces.path("selector"), store.get(Kind.NAMESPACE, "", namespaceOf(route)));
                default -> namespaceOf(gateway).equals(namespaceOf(route));
            };
            if (named && allowed) {
                return true;
            }
        }
        return false;
    }

    /** With the targets of RequestMirror filters. */
    static List<JsonNode> backendRefs(JsonNode route) {
        return Json.items(route, "spec", "rules").stream()
                .flatMap(rule ->
                        Stream.concat(Json.items(rule, "backendRefs").stream(), rule.findValues("backendRef").stream()))
                .toList();
    }

    /** One of the things that the Gateway API allows and GKE does not: a redirect to a port. */
    static boolean unsupported(JsonNode route) {
        return route.path("spec").findValues("requestRedirect").stream().anyMatch(redirect -> redirect.has("port"));
    }

    static Key service(JsonNode route, JsonNode ref) {
        return new Key(Kind.SERVICE, Json.textOr(namespaceOf(route), ref, "namespace"), text(ref, "name"));
    }

    /** The reason of the {@code ResolvedRefs} condition for one backendRef. */
    static String resolve(Store store, JsonNode route, JsonNode ref) {
        Key service = service(route, ref);
        if (!Json.textOr("Service", ref, "kind").equals("Service")
                || !text(ref, "group").isEmpty()) {
            return "InvalidKind";
        }
        if (!service.namespace().equals(namespaceOf(route)) && !granted(store, namespaceOf(route), service)) {
            return "RefNotPermitted";
        }
        return Services.port(store.get(service), Json.tree(num(ref, "port"))) == null
                ? "BackendNotFound"
                : "ResolvedRefs";
    }

    private static boolean granted(Store store, String from, Key service) {
        return store.list(Kind.REFERENCE_GRANT, service.namespace()).stream()
                .anyMatch(grant -> Json.items(grant, "spec", "from").stream()
                                .anyMatch(source -> text(source, "kind").equals("HTTPRoute")
                                        && text(source, "namespace").equals(from))
                        && Json.items(grant, "spec", "to").stream()
                                .anyMatch(target -> text(target, "kind").equals("Service")
                                        && Json.textOr(service.name(), target, "name")
                                                .equals(service.name())));
    }
}
