package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.NetworkPolicy;
import dev.probesync.model.PortRef;
import dev.probesync.model.Protocol;
import dev.probesync.model.Selector;
import dev.probesync.model.Service;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads Services, with GKE's annotations parsed as its controller parses them, and NetworkPolicies. */
final class Services {
    private Services() {}

    static Service service(Meta meta, JsonNode json) {
        JsonNode spec = json.path("spec");
        JsonNode annotations = Mapping.annotations(json);
        List<Service.Port> ports = Json.each(spec, "ports")
                .filter(Services::tcp)
                .map(p -> {
                    int number = Json.integer(p, "port", 0);
                    return new Service.Port(
                            Json.text(p, "name"),
                            number,
                            Json.port(p, "targetPort", number),
                            Json.integer(p, "nodePort"),
                            Json.text(p, "appProtocol"));
                })
                .toList();
        Service.Neg neg = !annotations.has(Names.NEG)
                ? Service.Neg.UNSET
                : embedded(annotations, Names.NEG).path("ingress").booleanValue(false)
                        ? Service.Neg.ON
                        : Service.Neg.OFF;
        boolean namedByOthers = Json.each(json.path("metadata"), "managedFields")
                .anyMatch(entry -> !Json.text(entry, "manager").equals(Names.MANAGER)
                        && entry.path("fieldsV1")
                                .path("f:metadata")
                                .path("f:annotations")
                                .has("f:" + Names.BACKEND_CONFIG));
        return new Service(
                meta,
                Json.strings(json.path("metadata").path("labels")),
                Json.strings(annotations, key -> key.startsWith(Names.PREFIX) || key.equals(Names.TRANSPARENT_CHECKER)),
                requireNonNullElse(Json.optional(spec, "type"), "ClusterIP"),
                Json.strings(spec.path("selector")),
                ports,
                neg,
                protocols(annotations),
                naming(annotations, Names.BACKEND_CONFIG),
                naming(annotations, Names.BETA_BACKEND_CONFIG),
                namedByOthers,
                Json.text(spec, "publishNotReadyAddresses").equals("true"),
                Json.text(spec, "externalTrafficPolicy").equals("Local"),
                embedded(annotations, Names.NEG).has("exposed_ports"),
                customNegs(Json.parse(Json.text(annotations, "cloud.google.com/neg-status")), ports));
    }

    /** A name is unique only within a zone. One of GKE's own form counts by its hash alone, which cannot be forged. */
    private static Map<Integer, List<String>> customNegs(JsonNode status, List<Service.Port> ports) {
        Map<Integer, List<String>> negs = new HashMap<>();
        for (Service.Port port : ports) {
            String name = status.path("network_endpoint_groups")
                    .path(Integer.toString(port.number()))
                    .stringValue("");
            if (!name.isEmpty() && !name.startsWith("k8s1-")) {
                negs.put(
                        port.number(),
                        status.path("zones")
                                .valueStream()
                                .map(zone -> "/zones/" + zone.stringValue("") + "/networkEndpointGroups/" + name)
                                .toList());
            }
        }
        return Map.copyOf(negs);
    }

    private static JsonNode embedded(JsonNode annotations, String key) {
        if (annotations.path(key).isContainer()) {
            throw Json.invalid(annotations, "the value of " + key + " must be a string; put the JSON in single quotes");
        }
        return Json.parse(Json.text(annotations, key));
    }

    private static boolean stringMap(JsonNode node) {
        return node.isObject() && node.valueStream().allMatch(JsonNode::isString);
    }

    private static @Nullable Map<String, Protocol> protocols(JsonNode annotations) {
        String old = "service.alpha.kubernetes.io/app-protocols";
        String key = annotations.has(old) ? old : Names.APP_PROTOCOLS;
        if (!annotations.has(key)) {
            return Map.of();
        }
        JsonNode value = embedded(annotations, key);
        Map<String, Protocol> protocols = new HashMap<>();
        Json.strings(value).forEach((port, name) -> protocols.put(port, Protocol.of(name)));
        return stringMap(value) && protocols.values().stream().allMatch(Protocol::http) ? protocols : null;
    }

    private static Service.@Nullable BackendConfigAnnotation naming(JsonNode annotations, String key) {
        if (!annotations.has(key)) {
            return null;
        }
        // Go matches JSON field names in any letter case.
        ObjectNode value = Json.object();
        embedded(annotations, key).properties().stream()
                .filter(e -> !e.getValue().isNull())
                .forEach(e -> value.set(e.getKey().toLowerCase(Locale.ROOT), e.getValue()));
        if ((value.has("ports") && !stringMap(value.get("ports")))
                || (value.has("default") && !value.get("default").isString())) {
            return new Service.BackendConfigAnnotation(key, null, Map.of());
        }
        String fallback = Json.text(value, "default");
        return new Service.BackendConfigAnnotation(
                key, fallback.isEmpty() ? null : fallback, Json.strings(value.path("ports")));
    }

    static @Nullable NetworkPolicy networkPolicy(Meta meta, JsonNode json) {
        JsonNode spec = json.path("spec");
        List<String> types = Json.texts(spec, "policyTypes");
        if (!types.isEmpty() && !types.contains("Ingress")) {
            return null;
        }
        return new NetworkPolicy(
                meta,
                selector(spec.path("podSelector")),
                Json.each(spec, "ingress")
                        .map(rule -> new NetworkPolicy.Rule(
                                rule.path("from").isEmpty(),
                                Json.each(rule, "from")
                                        .filter(peer -> peer.has("ipBlock"))
                                        .map(peer -> new NetworkPolicy.Block(
                                                Json.text(peer.get("ipBlock"), "cidr"),
                                                Json.texts(peer.get("ipBlock"), "except")))
                                        .toList(),
                                Json.each(rule, "ports").map(Services::ports).toList()))
                        .toList());
    }

    private static NetworkPolicy.Ports ports(JsonNode json) {
        PortRef first = Json.port(json, "port", 0);
        return tcp(json)
                ? new NetworkPolicy.Ports(
                        first, json.hasNonNull("port") ? Json.integer(json, "endPort", first.number()) : 65535)
                : new NetworkPolicy.Ports(PortRef.of(1), 0);
    }

    private static boolean tcp(JsonNode port) {
        return requireNonNullElse(Json.optional(port, "protocol"), "TCP").equals("TCP");
    }

    private static Selector selector(JsonNode json) {
        return new Selector(Stream.concat(
                        Json.strings(json.path("matchLabels")).entrySet().stream()
                                .map(e -> new Selector.Term(e.getKey(), Set.of(e.getValue()), false)),
                        Json.each(json, "matchExpressions")
                                .map(e -> new Selector.Term(
                                        Json.text(e, "key"),
                                        Set.copyOf(Json.texts(e, "values")),
                                        Json.text(e, "operator").contains("Not"))))
                .toList());
    }
}
