package dev.probesync.plan.lint;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Cluster;
import dev.probesync.model.Pod;
import dev.probesync.model.Protocol;
import dev.probesync.model.Reason;
import dev.probesync.model.Service;
import dev.probesync.model.Timings;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.GkeDefaults;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** The mistakes that people make in a BackendConfig's health-check block. */
record BackendConfigLints(Backend backend) {
    static Optional<Fault> of(Cluster cluster, Backend backend) {
        return ConfigObjects.backendConfig(cluster, backend)
                .flatMap(config -> new BackendConfigLints(backend)
                        .badBlock(config.check(), "BackendConfig " + config.name())
                        .map(fault -> fault.curableIf(ConfigObjects.writable(backend, config))));
    }

    private Optional<Fault> badBlock(CheckSpec spec, String config) {
        if (spec.type() != null && !Protocol.of(spec.type()).http()) {
            Protocol meant = Protocol.of(spec.type().toUpperCase(Locale.ROOT));
            return Fault.of(
                    Fault.Effect.STOPS_INGRESS,
                    Reason.BACKEND_CONFIG_INVALID,
                    "%s has type %s; GKE takes only HTTP, HTTPS or HTTP2, in capitals.".formatted(config, spec.type()),
                    "Set spec.healthCheck.type to "
                            + (meant.http()
                                    ? meant + "."
                                    : backend.protocol() + ", with a requestPath that answers 200."));
        }
        Check base = backend.healthCheck() != null ? backend.live() : GkeDefaults.created(backend);
        Timings timings = spec.over(base).timings();
        if (!timings.valid() && (base.timings().valid() || (spec.interval() != null && spec.timeout() != null))) {
            return Fault.of(
                    Fault.Effect.STOPS_INGRESS,
                    Reason.BACKEND_CONFIG_INVALID,
                    "%s makes the timings %s. Compute wants 1 to 300 s, the timeout no higher than the interval, and thresholds of 1 to 10."
                            .formatted(config, timings),
                    "Set in spec.healthCheck: "
                            + Fixes.flow(
                                    CheckSpec.NONE.withTimings(timings.legal()).configFields()) + ".");
        }

        if (spec.path() != null && !spec.path().isEmpty() && !spec.path().startsWith("/")) {
            return Fault.of(
                    Fault.Effect.LIKELY_WRONG,
                    Reason.BACKEND_CONFIG_INVALID,
                    config + " has a requestPath without a leading slash, and GKE adds none.",
                    "Set spec.healthCheck.requestPath to /" + spec.path() + ".");
        }
        return Optional.ofNullable(spec.port()).flatMap(port -> wrongPort(port, config));
    }

    private Optional<Fault> wrongPort(int port, String config) {
        List<Service.Port> ports = backend.service().ports();
        List<Pod> pods = backend.pods();
        Service.Port byNodePort = ports.stream()
                .filter(p -> Objects.equals(p.nodePort(), port))
                .findFirst()
                .orElse(null);
        if (backend.neg()) {
            return byNodePort == null
                            || pods.stream()
                                    .flatMap(pod -> pod.containers().stream())
                                    .anyMatch(c -> c.declares(port))
                    ? Optional.empty()
                    : Fault.of(
                            Fault.Effect.LIKELY_WRONG,
                            Reason.BACKEND_CONFIG_WRONG_PORT,
                            "%s sets port %d, a nodePort, but behind a NEG the check goes straight to the pod."
                                    .formatted(config, port),
                            "Set spec.healthCheck.port to the container port, %s."
                                    .formatted(
                                            pods.isEmpty()
                                                    ? byNodePort.target()
                                                    : requireNonNullElse(
                                                            pods.getFirst().resolve(byNodePort.target()),
                                                            byNodePort.target())));
        }
        Service.Port byTarget = ports.stream()
                .filter(p -> p.target().number() == port
                        || pods.stream().anyMatch(pod -> Objects.equals(pod.resolve(p.target()), port)))
                .findFirst()
                .orElse(null);
        String fix = byTarget == null
                ? "Add a port with targetPort %d to the Service and set spec.healthCheck.port to its nodePort, or use a NEG."
                        .formatted(port)
                : byTarget.equals(backend.port())
                        ? "Remove spec.healthCheck.port."
                        : "Set spec.healthCheck.port to the nodePort of Service port %d%s."
                                .formatted(
                                        byTarget.number(),
                                        byTarget.nodePort() == null ? "" : ", " + byTarget.nodePort());
        return byNodePort != null
                ? Optional.empty()
                : Fault.of(
                        Fault.Effect.LIKELY_WRONG,
                        Reason.BACKEND_CONFIG_WRONG_PORT,
                        "%s sets port %d, but behind instance groups the check goes to the node, where only the Service's nodePorts answer."
                                .formatted(config, port),
                        fix);
    }
}
