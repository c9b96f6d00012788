package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.Health;
import dev.probesync.model.Ingress;
import dev.probesync.model.IngressEvent;
import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.PortOf;
import dev.probesync.model.PortRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads Ingresses, in both the v1 and the v1beta1 shape, with their events and BackendConfigs. */
final class Ingresses {
    private static final Set<String> ANNOTATIONS = Set.of(
            Names.INGRESS_CLASS,
            Names.ALLOW_HTTP,
            Names.FRONTEND_CONFIG,
            Names.BACKEND_CONFIG,
            Names.BETA_BACKEND_CONFIG);

    private Ingresses() {}

    static Ingress ingress(Meta meta, JsonNode json) {
        JsonNode spec = json.path("spec");
        JsonNode named = spec.has("defaultBackend") ? spec.get("defaultBackend") : spec.path("backend");
        PortOf fallback =
                named.isObject() ? backend(meta, named) : new PortOf(Names.DEFAULT_BACKEND, PortRef.of("http"));
        List<Ingress.Rule> rules = Json.each(spec, "rules")
                .map(rule -> new Ingress.Rule(
                        Json.text(rule, "host"),
                        rule.hasNonNull("http"),
                        Json.each(rule.path("http"), "paths")
                                .map(path -> new Ingress.Path(
                                        Json.text(path, "pathType").intern(),
                                        Json.text(path, "path"),
                                        backend(meta, path.path("backend"))))
                                .toList()))
                .toList();
        List<PortOf> backends = Stream.concat(
                        rules.stream()
                                .flatMap(rule -> rule.paths().stream())
                                .flatMap(path -> Stream.ofNullable(path.backend())),
                        Stream.ofNullable(fallback))
                .distinct()
                .toList();
        Map<String, Health> health = new HashMap<>();
        Json.strings(Json.parse(Json.text(Mapping.annotations(json), "ingress.kubernetes.io/backends")))
                .forEach((name, state) -> health.put(
                        name,
                        state.equals("HEALTHY")
                                ? Health.HEALTHY
                                : state.equals("UNHEALTHY") ? Health.UNHEALTHY : Health.UNKNOWN));
        return new Ingress(
                meta,
                Json.strings(Mapping.annotations(json), ANNOTATIONS::contains),
                Json.optional(spec, "ingressClassName"),
                rules,
                fallback,
                backends,
                Json.each(json.path("status").path("loadBalancer"), "ingress")
                        .map(address -> Json.text(address, "ip"))
                        .collect(Collectors.toSet()),
                Map.copyOf(health));
    }

    private static @Nullable PortOf backend(Meta meta, JsonNode backend) {
        if (backend.hasNonNull("serviceName")) {
            return new PortOf(
                    meta.ref().sibling(Json.text(backend, "serviceName")), Json.port(backend, "servicePort", 0));
        }
        JsonNode service = backend.path("service");
        JsonNode port = service.path("port");
        if (port.isValueNode()) {
            throw Json.invalid(service, "an Ingress backend's port must be {number: N} or {name: NAME}");
        }
        if (Json.source(service) != null && Json.text(service, "name").isEmpty()) {
            throw Json.invalid(service, "this Ingress backend's service has no name");
        }
        return service.hasNonNull("name")
                ? new PortOf(
                        meta.ref().sibling(Json.text(service, "name")),
                        Json.port(port, Json.text(port, "name").isEmpty() ? "number" : "name", 0))
                : null;
    }

    static @Nullable IngressEvent warning(Meta meta, JsonNode json) {
        JsonNode about = json.path("involvedObject");
        String reason = Json.text(json, "reason");
        // The controller reports a firewall that it cannot write as a Normal event.
        boolean matters = reason.equals("XPN")
                || (Json.text(json, "type").equals("Warning") && (reason.equals("Sync") || reason.equals("Translate")));
        return matters && Json.text(about, "kind").equals("Ingress")
                ? new IngressEvent(
                        meta,
                        meta.ref().sibling(Json.text(about, "name")),
                        reason,
                        Json.text(json, "message"),
                        json.hasNonNull("lastTimestamp") ? Json.time(json, "lastTimestamp") : meta.created())
                : null;
    }

    static BackendConfig backendConfig(Meta meta, JsonNode json) {
        JsonNode block = json.path("spec").path("healthCheck");
        JsonNode annotations = Mapping.annotations(json);
        String path = Json.optional(block, "requestPath");
        return new BackendConfig(
                meta,
                Mapping.ownership(json, Names.generatedFor(meta.ref()) != null),
                Mapping.checkSpec(Json.optional(block, "type"), block, "".equals(path) ? "/" : path, null, block),
                Json.texts(json.path("spec").path("customResponseHeaders"), "headers"),
                Json.integer(json.path("spec"), "timeoutSec", 30),
                new BackendConfig.Marks(
                        Json.time(annotations, Names.STAMP),
                        requireNonNullElse(Json.optional(annotations, Names.SERVING_PATH), "/")));
    }
}
