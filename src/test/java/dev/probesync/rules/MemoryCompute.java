package dev.probesync.rules;

import static dev.probesync.sim.base.Json.items;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;
import static dev.probesync.sim.base.Json.texts;

import dev.probesync.compute.Compute;
import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Failure;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Protocol;
import dev.probesync.model.Timings;
import dev.probesync.model.Write;
import dev.probesync.sim.Gke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute.Author;
import dev.probesync.sim.compute.ComputeError;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.health.Health;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The product's view of the in-memory project. It ignores name filters, so that ownership rests on the rules alone. */
final class MemoryCompute implements Compute {
    private final Gke gke;
    private final Hooks hooks;

    MemoryCompute(Gke gke, Hooks hooks) {
        this.gke = gke;
        this.hooks = hooks;
    }

    @Override
    public List<BackendService> backendServices(String filter, Consumer<String> unreachable) {
        hooks.call("backendServices.list");
        return gke.compute().list(Ref.PROJECT, Ref.BACKENDS).stream()
                .map(MemoryCompute::service)
                .toList();
    }

    @Override
    public List<HealthCheck> healthChecks(String filter, Consumer<String> unreachable) {
        hooks.call("healthChecks.list");
        return gke.compute().list(Ref.PROJECT, Ref.CHECKS).stream()
                .map(MemoryCompute::check)
                .toList();
    }

    @Override
    public BackendService backendService(ComputeId id) {
        hooks.call("backendServices.get");
        JsonNode json = gke.compute().get(ref(id, Ref.BACKENDS));
        return json == null ? null : service(json);
    }

    @Override
    public HealthCheck healthCheck(ComputeId id) {
        hooks.call("healthChecks.get");
        JsonNode json = gke.compute().get(ref(id, Ref.CHECKS));
        return json == null ? null : check(json);
    }

    @Override
    public EndpointHealth health(BackendService service) {
        hooks.call("backendServices.getHealth");
        Map<Boolean, Set<String>> addresses = gke.health().traffic(ref(service.id(), Ref.BACKENDS)).stream()
                .collect(Collectors.partitioningBy(
                        Health.Traffic::healthy, Collectors.mapping(Health.Traffic::address, Collectors.toSet())));
        return new EndpointHealth(addresses.get(true), addresses.get(false));
    }

    @Override
    public List<Firewall> firewalls() {
        hooks.call("firewalls.list");
        return gke.compute().list(gke.compute().networkProject(), Ref.FIREWALLS).stream()
                .map(json -> {
                    List<String> ports = Stream.concat(items(json, "allowed").stream(), items(json, "denied").stream())
                            .flatMap(rule -> texts(rule, "ports").isEmpty()
                                    ? Stream.of("0-65535")
                                    : texts(rule, "ports").stream())
                            .toList();
                    return new Firewall(
                            text(json, "name"),
                            text(json, "network"),
                            Json.numOr(1000, json, "priority"),
                            !json.has("denied"),
                            texts(json, "sourceRanges"),
                            texts(json, "destinationRanges"),
                            texts(json, "targetTags"),
                            ports);
                })
                .toList();
    }

    @Override
    public void patch(Write.PatchHealthCheck patch, Runnable beforeSending) {
        hooks.call("healthChecks.patch");
        beforeSending.run();
        Check to = patch.to();
        ObjectNode block = obj();
        // As the real client does, it sends only what changes.
        if (!to.path().equals(patch.from().path())) {
            block.put("requestPath", to.path());
        }
        if (!Objects.equals(to.host(), patch.from().host())) {
            block.put("host", to.host());
        }
        if (patch.nodePort() != null) {
            block.put("port", patch.nodePort());
        }
        Timings t = to.timings();
        ObjectNode body = obj(
                Checks.blockName(to.type().name()),
                block,
                "checkIntervalSec",
                t.interval(),
                "timeoutSec",
                t.timeout(),
                "healthyThreshold",
                t.healthy(),
                "unhealthyThreshold",
                t.unhealthy());
        if (patch.release()) {
            body.put("description", "Kubernetes L7 health check.");
        }
        Ref ref = ref(patch.id(), Ref.CHECKS);
        try {
            hooks.computeWrite(ref, () -> gke.compute().patch(Author.AGENT, ref, body));
        } catch (ComputeError e) {
            throw new Failure(e.status() == 404 ? Failure.Kind.NOT_FOUND : Failure.Kind.REFUSED, e.getMessage());
        }
    }

    private static Ref ref(ComputeId id, String collection) {
        return new Ref(Ref.PROJECT, id.region() == null ? Ref.GLOBAL : "regions/" + id.region(), collection, id.name());
    }

    private static ComputeId id(Ref ref) {
        return new ComputeId(ref.regional() ? ref.scope().substring("regions/".length()) : null, ref.name());
    }

    private static BackendService service(JsonNode json) {
        String[] name = text(Json.parseOrMissing(text(json, "description")), "kubernetes.io/service-name")
                .split("/", -1);
        return new BackendService(
                id(Ref.of(json)),
                name.length == 2 ? new dev.probesync.model.Ref(name[0], name[1]) : null,
                text(json, "loadBalancingScheme").startsWith("INTERNAL"),
                items(json, "backends").stream()
                        .map(backend -> text(backend, "group"))
                        .toList(),
                id(Ref.parse(texts(json, "healthChecks").get(0))),
                texts(json, "customResponseHeaders"),
                json.path("timeoutSec").asInt(0));
    }

    private static HealthCheck check(JsonNode json) {
        JsonNode block = Checks.block(json);
        Protocol type = Protocol.of(text(json, "type"));
        String host = text(block, "host");
        Check check = new Check(
                type,
                num(block, "port") == 0 ? null : num(block, "port"),
                type.http() ? Json.textOr("/", block, "requestPath") : text(block, "grpcServiceName"),
                host.isEmpty() ? null : host,
                new Timings(
                        num(json, "checkIntervalSec"),
                        num(json, "timeoutSec"),
                        num(json, "healthyThreshold"),
                        num(json, "unhealthyThreshold")));
        return new HealthCheck(
                id(Ref.of(json)),
                text(json, "id"),
                OffsetDateTime.parse(text(json, "creationTimestamp")).toInstant(),
                check,
                block.has("response") || text(block, "proxyHeader").equals("PROXY_V1"),
                text(json, "description").contains("BackendConfig"),
                Json.flag(json, "logConfig", "enable"));
    }
}
