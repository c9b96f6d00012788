package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Container;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Names;
import dev.probesync.model.Pod;
import dev.probesync.model.Probe;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Reason;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.lint.Fixes;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.select.BackendState;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The fixes that several diagnoses share. Each is an edit to a manifest, since GitOps tools undo anything else. */
final class Advice {
    private Advice() {}

    /** What to do where there is no probe to follow. Other probes may hint at a path, but nothing is guessed. */
    static String override(Backend backend, Pod pod, Container serving, int servingPort) {
        Stream<Probe> foreign = pod.containers().stream()
                .filter(c -> !c.equals(serving) && !c.meshProxy())
                .flatMap(c -> Stream.ofNullable(c.readiness()))
                .filter(p -> Objects.equals(pod.resolve(p.port()), servingPort));
        Stream<Probe> exec = Stream.ofNullable(serving.readiness()).filter(p -> p.kind() == Probe.Kind.EXEC);
        return Stream.of(exec, serving.others().stream(), foreign)
                .flatMap(s -> s)
                .filter(p ->
                        p.http() || (p.kind() == Probe.Kind.EXEC && !p.path().isEmpty()))
                .findFirst()
                .map(p -> "If %s answers 200 to anyone, annotate the Service with %s%s."
                        .formatted(
                                p.absolutePath(),
                                annotation(backend, "path", p.absolutePath()),
                                Objects.equals(pod.resolve(p.port()), servingPort)
                                        ? ""
                                        : " and " + annotation(backend, "port", "\"" + p.port() + "\"")))
                .orElse(
                        "Give container %s an HTTP readiness probe on port %d, or annotate the Service with %s, naming a path that answers 200."
                                .formatted(serving.name(), servingPort, annotation(backend, "path", "/PATH")));
    }

    static String annotation(Backend backend, String name, String value) {
        return Names.PREFIX + name
                + (backend.service().ports().size() > 1 ? "." + backend.port().number() : "") + ": " + value;
    }

    /** Why pods that the kubelet finds ready fail a check, and what would pass. */
    static Diagnosis rejected(BackendState s, Check check, ProbeResults answers) {
        ProbeResult failed =
                answers.all().stream().filter(ProbeResult::failed).findFirst().orElseThrow();
        String cause = "Asked for %s as Google's prober asks, %s.".formatted(check, answers.failure());
        if (failed.outcome() == ProbeResult.Outcome.BROKEN && failed.pod().meshed()) {
            return new Diagnosis(
                    Reason.MESH_REFUSES,
                    cause
                            + " The mesh's mutual TLS refuses the load balancer's traffic in the same way, so a check on the agent's port 15020 would be green while requests fail.",
                    "Allow plain traffic on port %s, for Istio with mode PERMISSIVE in a PeerAuthentication's portLevelMtls, or route through the mesh's ingress gateway."
                            .formatted(s.backend().podPort(check, failed.pod())));
        }
        if (failed.outcome() != ProbeResult.Outcome.STATUS) {
            return new Diagnosis(
                    Reason.CHECK_FAILING,
                    cause,
                    "Make sure that the container listens on the pod's address, not only on localhost, and answers %s within %d s."
                            .formatted(check.type(), check.timings().timeout()));
        }
        if (failed.status() >= 500
                && check.equals(s.live())
                && s.desired()
                        .flatMap(DesiredCheck::probe)
                        .filter(probe -> !probe.extraHeaders().isEmpty())
                        .isEmpty()) {
            return new Diagnosis(
                    Reason.CHECK_FAILING,
                    cause,
                    "Read why in the logs: kubectl -n %s logs %s"
                            .formatted(
                                    failed.pod().ref().namespace(), failed.pod().name()));
        }
        cause += " The kubelet takes any status below 400; the load balancer takes only 200 and follows no redirect.";
        Container container = s.desired().flatMap(DesiredCheck::container).orElse(null);
        Probe probe = container == null ? null : container.readiness();
        if (probe != null && !probe.extraHeaders().isEmpty()) {
            cause += " It cannot send the probe's " + String.join(" or ", probe.extraHeaders()) + " header.";
            if (probe.variables()) {
                cause += " A $VARIABLE in a probe's header is never expanded, by the kubelet or by anyone.";
            }
        }
        Optional<String> passing =
                s.failing() && container != null ? passingPath(s, check, container) : Optional.empty();
        String fix = passing.isPresent()
                ? "%s answers 200: probe that, or annotate the Service with %s."
                        .formatted(passing.get(), annotation(s.backend(), "path", passing.get()))
                : "Make %s answer a plain request with 200, or annotate the Service with %s, naming a path that does."
                        .formatted(check.path(), annotation(s.backend(), "path", "/PATH"));
        if (failed.detail().contains("https://") && !check.type().tls()) {
            fix += " Or point the Service's targetPort at the pod's TLS port. Then: "
                    + Fixes.speak(s.backend(), "HTTPS");
        }
        return new Diagnosis(Reason.PROBE_REJECTED, cause, fix);
    }

    private static Optional<String> passingPath(BackendState s, Check check, Container container) {
        return Stream.concat(container.others().stream().filter(Probe::http).map(Probe::absolutePath), Stream.of("/"))
                .distinct()
                .filter(path -> !path.equals(check.path()) && !s.live().equals(check.withPath(path)))
                .filter(path -> {
                    ProbeResults answers = s.sample(check.withPath(path));
                    return answers.anyPassed() && !answers.anyFailed();
                })
                .findFirst();
    }

    static Diagnosis cannotVerify(BackendState s, Check check) {
        String otherwise = " Or accept the risk with --allow-unverified, or the Service annotation " + Names.PREFIX
                + "allow-unverified: \"true\".";
        String cause = "The check should be " + check + ", but it may be working as it is, and ";
        if (s.evidence().probePath() == Evidence.ProbePath.DIRECT) {
            return new Diagnosis(
                    Reason.CANNOT_VERIFY,
                    cause + "probesync cannot reach the pods to try the new one.",
                    admitUs(s, check) + otherwise);
        }
        return new Diagnosis(
                Reason.CANNOT_VERIFY,
                cause
                        + (s.ask(check).verified()
                                ? "a 200 through port-forward does not show that Google's probers get one."
                                : "the pods cannot be asked from here."),
                "Run probesync inside the cluster, as the Deployment or the repair Job, with verification on."
                        + otherwise);
    }

    static String admitUs(BackendState s, Check check) {
        return "If a NetworkPolicy is in the way, add one in namespace %s with ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: probesync}}}], ports: [{port: %s}]}], naming the namespace that probesync runs in."
                .formatted(
                        s.backend().ref().namespace(),
                        s.backend().podPort(check, s.pods().getFirst()));
    }
}
