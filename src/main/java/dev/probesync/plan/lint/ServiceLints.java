package dev.probesync.plan.lint;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Balancer;
import dev.probesync.model.Cluster;
import dev.probesync.model.Finding;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Pod;
import dev.probesync.model.PortRef;
import dev.probesync.model.Reason;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The mistakes that people make in the Services behind an Ingress. One rule each. */
public record ServiceLints(Snapshot snapshot, Backend backend) {
    public static final String ADD_NEG = "Annotate the Service with " + Names.NEG + ": '{\"ingress\": true}'.";

    /** A port of such a name is not the one that serves, even if it is the only one declared. */
    private static final Pattern MANAGEMENT =
            Pattern.compile("manage|mgmt|admin|actuator|metric|monitor|health|probe|status");

    public static Optional<Fault> of(Snapshot snapshot, Backend backend) {
        ServiceLints lints = new ServiceLints(snapshot, backend);
        Optional<Fault> ofFrontend = backend.gateway()
                ? PolicyLints.of(snapshot.cluster(), backend)
                : lints.needsNeg()
                        .or(lints::appProtocols)
                        .or(lints::malformedNaming)
                        .or(lints::missingConfig)
                        .or(lints::namedOnIngress)
                        .or(lints::unmatchedPort)
                        .or(() -> BackendConfigLints.of(snapshot.cluster(), backend));
        return lints.wrongTargetPort().or(() -> ofFrontend);
    }

    /** In a cluster the pods show whether anything listens. In manifests, the one port that is declared and probed must do. */
    private Optional<Fault> wrongTargetPort() {
        int target = backend.port().target().number();
        return backend.pods().stream()
                .filter(pod -> snapshot.files() && backend.port().target().name() == null && undeclared(pod, target))
                .flatMap(pod -> pod.containers().stream()
                        .filter(c -> !c.meshProxy()
                                && c.ports().size() == 1
                                && !MANAGEMENT
                                        .matcher(requireNonNullElse(
                                                c.ports().getFirst().name(), ""))
                                        .find())
                        .flatMap(c -> Stream.ofNullable(c.readiness())
                                .map(probe -> c.resolve(probe.port()))
                                .filter(port -> port != null && c.declares(port))
                                .filter(port -> backend.service().ports().stream()
                                        .noneMatch(other -> port.equals(pod.resolve(other.target()))))
                                .flatMap(port -> Fault.of(
                                        Fault.Effect.WRONG,
                                        Reason.TARGET_PORT_CLOSED,
                                        "The Service's targetPort is %d, but container %s of %s declares and is probed at port %d only. A check there would be green while every request fails."
                                                .formatted(target, c.name(), pod.owner(), port),
                                        "Set targetPort to %d. If the container does serve %d, declare that port."
                                                .formatted(port, target))
                                        .stream())))
                .findFirst();
    }

    /** Whether every container lists its ports, and neither they nor a probe mention this one. */
    public static boolean undeclared(Pod pod, int port) {
        return pod.containers().stream()
                .filter(c -> !c.meshProxy() || c.declares(port))
                .allMatch(c -> !c.ports().isEmpty()
                        && !c.declares(port)
                        && c.probes().noneMatch(probe -> Objects.equals(c.resolve(probe.port()), port)));
    }

    /** Manifests cannot show whether the cluster will add the NEG annotation by itself, as most do. */
    public boolean negAssumed() {
        return snapshot.files()
                && backend.balancer() == Balancer.GLOBAL
                && backend.service().neg() == Service.Neg.UNSET
                && !backend.service().hasNodePorts();
    }

    private Optional<Fault> needsNeg() {
        Service service = backend.service();
        if (service.neg() == Service.Neg.ON || negAssumed()) {
            return Optional.empty();
        }
        if (backend.balancer() != Balancer.GLOBAL) {
            return Fault.of(
                    Fault.Effect.STOPS_INGRESS,
                    Reason.NEG_REQUIRED,
                    "An internal or regional Ingress needs a NEG, and the Service asks for none, so GKE will not serve it.",
                    ADD_NEG);
        }
        return service.hasNodePorts()
                ? Optional.empty()
                : Fault.of(
                        Fault.Effect.STOPS_INGRESS,
                        Reason.NEG_REQUIRED,
                        "GKE will not serve a " + service.type() + " Service without a NEG.",
                        ADD_NEG + " Or set type: NodePort.");
    }

    private Optional<Fault> appProtocols() {
        return backend.service().protocols() != null
                ? Optional.empty()
                : Fault.of(
                        Fault.Effect.STOPS_INGRESS,
                        Reason.APP_PROTOCOLS_INVALID,
                        "The Service's app-protocols annotation is not a JSON map from port name to HTTP, HTTPS or HTTP2.",
                        Fixes.speak(backend, "HTTPS"));
    }

    private Optional<Fault> malformedNaming() {
        Service.BackendConfigAnnotation naming = backend.service().effectiveNaming();
        return naming == null || naming.valid()
                ? Optional.empty()
                : Fault.of(
                        Fault.Effect.STOPS_INGRESS,
                        Reason.BACKEND_CONFIG_ANNOTATION_INVALID,
                        "The Service's %s annotation is not valid JSON, or names nothing.".formatted(naming.key()),
                        "Set it to '{\"default\": \"NAME\"}', or remove it.");
    }

    private Optional<Fault> missingConfig() {
        Service.BackendConfigAnnotation naming = backend.service().effectiveNaming();
        String name = naming == null ? null : naming.configFor(backend.port());
        if (naming == null
                || name == null
                || ConfigObjects.of(snapshot.cluster(), backend).isPresent()) {
            return Optional.empty();
        }
        Cluster cluster = snapshot.cluster();
        String likely = cluster.inNamespace(BackendConfig.class, backend.ref().namespace()).stream()
                .filter(config -> config.ownership() != Ownership.GENERATED
                        && cluster.referringTo(Service.class, config.ref()).isEmpty())
                .max(Comparator.comparingInt(
                        config -> Arrays.mismatch(config.name().toCharArray(), name.toCharArray())))
                .map(config -> " BackendConfig " + config.name()
                        + " is used by nothing, and is likely the one that was meant.")
                .orElse("");
        String fix = "Create it in namespace %s, or correct the name in %s."
                .formatted(backend.ref().namespace(), naming.key());
        return snapshot.files()
                ? Fault.of(
                        Fault.Effect.WRONG,
                        Reason.NOT_IN_INPUT,
                        "BackendConfig " + name
                                + " is not in the input. It may set the check, and if it does not exist GKE stops syncing the Ingress."
                                + likely,
                        fix)
                : Fault.of(
                        Fault.Effect.STOPS_INGRESS,
                        Reason.BACKEND_CONFIG_MISSING,
                        "The Service names BackendConfig %s, which does not exist.".formatted(name) + likely,
                        fix + " Until then the serving port may also drop out of the firewall rule.");
    }

    private Optional<Fault> namedOnIngress() {
        for (Resource frontend :
                backend.service().effectiveNaming() == null ? backend.frontends() : List.<Resource>of()) {
            for (String key : List.of(Names.BACKEND_CONFIG, Names.BETA_BACKEND_CONFIG)) {
                // Once it has been copied to one of the Ingress's Services, the rest were probably not meant.
                if (frontend instanceof Ingress ingress
                        && ingress.annotations().containsKey(key)
                        && ingress.backends().stream()
                                .map(b -> snapshot.cluster().get(Service.class, b.service()))
                                .allMatch(other -> other == null || other.effectiveNaming() == null)) {
                    return Fault.of(
                            Fault.Effect.WRONG,
                            Reason.ANNOTATION_ON_INGRESS,
                            "%s has the annotation %s, where GKE does not read it."
                                    .formatted(Finding.label(ingress), key),
                            "Move it to Service " + backend.ref() + ".");
                }
            }
        }
        return Optional.empty();
    }

    private Optional<Fault> unmatchedPort() {
        Service service = backend.service();
        Service.BackendConfigAnnotation naming = service.effectiveNaming();
        if (naming == null || naming.explicit(backend.port()) != null || ConfigObjects.annotatedByUs(service)) {
            return Optional.empty();
        }
        return naming.ports().keySet().stream()
                .filter(key -> service.port(PortRef.of(key)) == null)
                .sorted()
                .findFirst()
                .flatMap(key -> Fault.of(
                        Fault.Effect.WRONG,
                        Reason.BACKEND_CONFIG_PORT_UNMATCHED,
                        "The key \"%s\" in the Service's %s annotation matches no port of the Service, so GKE ignores BackendConfig %s."
                                .formatted(key, naming.key(), naming.ports().get(key)),
                        "Use the Service port's own number or name, here \"%d\", not the container's; or remove the entry."
                                .formatted(backend.port().number())));
    }
}
