package dev.probesync.rules;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.Gke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Ask;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** What is so in the simulated world about one tenant, at one moment. It knows nothing that the product says. */
final class Truth {
    /** {@code canServe}: it passes its own probe, and accepts connections on the serving port. */
    record Endpoint(String address, App app, Revision revision, String image, String workload, boolean canServe) {
        int status(Aim aim, Ask.Caller caller) {
            // A path that passes by chance is not one that passes.
            return aim.path().equals(Revision.FLAKY_PATH) && revision.manner() == Revision.Manner.FLAKY
                    ? caller == Ask.Caller.GOOGLE ? 302 : 200
                    : app.reply(new Ask(caller, "HTTP", aim.port(), aim.path(), ""))
                            .status();
        }

        boolean passes(Aim aim) {
            return status(aim, Ask.Caller.GOOGLE) == 200;
        }

        /** Whether it answers probesync otherwise than Google, or not at all. */
        boolean misleads(Aim aim) {
            return revision.manner() == Revision.Manner.BLIND
                    || status(aim, Ask.Caller.AGENT) != status(aim, Ask.Caller.GOOGLE);
        }

        Aim probe() {
            return new Aim(revision.port(), revision.manner() == Revision.Manner.NO_PROBE ? "" : revision.path());
        }
    }

    final List<Endpoint> pods;

    private final Gke gke;
    private final Tenant tenant;
    private final JsonNode service;
    private final Map<Aim, Set<Endpoint>> serving = new HashMap<>();

    Truth(Gke gke, Tenant tenant) {
        this.gke = gke;
        this.tenant = tenant;
        service = gke.store().get(tenant.site.key());
        pods = tenant.pods().stream()
                .filter(pod -> !Services.terminating(pod)
                        && !text(pod, "status", "podIP").isEmpty())
                // kube-proxy sends nothing to a pod that is not ready.
                .filter(pod -> !nodes() || Services.holds(pod, "Ready"))
                .map(pod -> {
                    String address = text(pod, "status", "podIP");
                    App app = gke.network().appAt(address);
                    Revision revision = tenant.revisionOf(pod);
                    return new Endpoint(
                            address,
                            app,
                            revision,
                            pod.at("/spec/containers/0/image").asString(),
                            text(pod, "metadata", "labels", "workload"),
                            app.ready()
                                    && app.reply(new Ask(Ask.Caller.GOOGLE, "TCP", Aim.SERVING, "", ""))
                                                    .status()
                                            == 200);
                })
                .toList();
    }

    /** Behind instance groups the endpoints are nodes, and each reaches every pod. */
    boolean nodes() {
        return tenant.frontend == Tenant.Frontend.INSTANCE_GROUPS;
    }

    boolean canServe(String address) {
        return pods.stream()
                .anyMatch(pod -> pod.canServe() && (nodes() || pod.address().equals(address)));
    }

    /** The pods that can serve and pass the check. */
    Set<Endpoint> serving(Aim aim) {
        return serving.computeIfAbsent(
                aim,
                _ -> pods.stream()
                        .filter(pod -> pod.canServe() && pod.passes(aim))
                        .collect(Collectors.toSet()));
    }

    /** How many endpoints would serve under the check, given time. */
    int good(Aim aim) {
        return nodes()
                ? pods.stream().anyMatch(pod -> pod.passes(aim)) && canServe("") ? 1 : 0
                : serving(aim).size();
    }

    /** How many that cannot serve would get traffic. */
    int bad(Aim aim) {
        int passing = (int)
                pods.stream().filter(pod -> !pod.canServe() && pod.passes(aim)).count();
        return nodes() ? canServe("") ? 0 : Math.min(1, passing) : passing;
    }

    boolean misleads(Aim aim) {
        return pods.stream().anyMatch(pod -> pod.misleads(aim));
    }

    boolean rollingOut() {
        return pods.stream().map(Endpoint::image).distinct().count()
                > pods.stream().map(Endpoint::workload).distinct().count();
    }

    Set<Aim> probes() {
        return pods.stream().map(Endpoint::probe).collect(Collectors.toSet());
    }

    /** What GKE infers for a check that it creates at this time. */
    Aim inferred(Instant time) {
        return new Aim(
                Aim.SERVING,
                tenant.pods().stream()
                        .filter(pod -> !Instant.parse(text(pod, "metadata", "creationTimestamp"))
                                .isAfter(time))
                        .sorted(Services.OLDEST_FIRST)
                        .map(pod -> pod.at("/spec/containers/0/readinessProbe/httpGet"))
                        .filter(probe -> tenant.declaresPort
                                && tenant.frontend != Tenant.Frontend.GATEWAY
                                && num(probe, "port") == Aim.SERVING)
                        .map(probe -> text(probe, "path"))
                        .findFirst()
                        .orElse("/"));
    }

    Aim live(Ref backend) {
        JsonNode block = Checks.block(gke.compute().get(backend.sibling(Ref.CHECKS)));
        return aim(num(block, "port"), text(block, "requestPath"));
    }

    /** The check as GKE will leave it once it has caught up. */
    Aim declared(Ref backend) {
        if (tenant.frontend == Tenant.Frontend.GATEWAY) {
            JsonNode block = at(
                    gke.store().get(Kind.HEALTH_CHECK_POLICY, "shop", "probesync-" + tenant.name),
                    "spec",
                    "default",
                    "config",
                    "httpHealthCheck");
            return aim(num(block, "port"), Json.textOr("/", block, "requestPath"));
        }
        if (dangles()) {
            return live(backend);
        }
        JsonNode block = named().isEmpty()
                ? Json.obj()
                : at(gke.store().get(Kind.BACKEND_CONFIG, "shop", named()), "spec", "healthCheck");
        return aim(num(block, "port"), Json.textOr(live(backend).path(), block, "requestPath"));
    }

    /** Whether the Service has a BackendConfig annotation that the agent did not write. */
    boolean annotatedByUser() {
        return !Json.annotation(service, World.BETA_NAMING).isEmpty()
                || !Json.annotation(service, World.NAMING).matches("|.*probesync-.*");
    }

    boolean objectSetsPath() {
        return named().startsWith("probesync-");
    }

    boolean dangles() {
        return !named().isEmpty() && gke.store().get(Kind.BACKEND_CONFIG, "shop", named()) == null;
    }

    private Aim aim(int port, String path) {
        int podPort = Json.items(service, "spec", "ports").stream()
                .filter(p -> port != 0 && num(p, "nodePort") == port)
                .map(p -> num(p, "targetPort"))
                .findFirst()
                .orElse(port);
        return new Aim(podPort == 0 ? Aim.SERVING : podPort, path);
    }

    private String named() {
        JsonNode annotations = at(service, "metadata", "annotations");
        String value = text(annotations, annotations.has(World.NAMING) ? World.NAMING : World.BETA_NAMING);
        JsonNode naming = value.isEmpty() ? Json.obj() : Json.parseOrMissing(value);
        return Json.textOr(text(naming, "default"), naming, "ports", "80");
    }
}
