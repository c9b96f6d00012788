package dev.probesync.plan.describe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.Balancer;
import dev.probesync.model.Container;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Pod;
import dev.probesync.model.Probe;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Protocol;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.plan.desired.ProbeTranslator;
import dev.probesync.plan.lint.Fixes;
import dev.probesync.plan.lint.ServiceLints;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Obstacle;
import dev.probesync.plan.select.Reachability;
import dev.probesync.plan.select.Survey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Why pods that are ready do not serve, whatever the path that is checked. */
record EndpointsDiagnosis(Survey survey) {
    /** The words that would otherwise be said blame the probe or the path. */
    Optional<Description> cannotConnect() {
        BackendState s = survey.state();
        ProbeResults answers = s.liveResults();
        if (s.live().port() != null || s.backend().leftOut() || !answers.allFailForAll()) {
            return Optional.empty();
        }
        Pod pod = s.pods().getFirst();
        Integer port = s.backend().podPort(s.live(), pod);
        if (port != null
                && answers.reached().values().stream()
                        .allMatch(answer -> answer.outcome() == ProbeResult.Outcome.REFUSED)) {
            return Optional.of(Description.blocked(refused(s.backend(), pod, port)));
        }
        boolean onlyHttp1 = s.live().type() == Protocol.HTTP2
                && answers.all().stream().allMatch(answer -> answer.status() == 0)
                && s.sample(s.live().on(Protocol.HTTPS, null)).all().stream().anyMatch(answer -> answer.status() != 0);
        return Optional.of(Description.blocked(new Diagnosis(
                        Reason.PROTOCOL_MISMATCH,
                        "The load balancer speaks HTTP/2 to port %d, but the pods do not offer h2 in their TLS handshake. They do answer HTTPS."
                                .formatted(port),
                        "Turn on HTTP/2 in the server. Or: " + Fixes.speak(s.backend(), "HTTPS"))))
                .filter(_ -> onlyHttp1);
    }

    private static Diagnosis refused(Backend backend, Pod pod, int port) {
        String cause =
                "Nothing listens on port %d, the Service's targetPort, at the pods' own addresses, so every request fails and no path can help."
                        .formatted(port);
        Optional<Probe> probe = ProbeTranslator.servingContainer(backend, pod).map(Container::readiness);
        if (probe.filter(p -> p.kind() == Probe.Kind.EXEC && p.port().number() == port)
                .isPresent()) {
            return new Diagnosis(
                    Reason.TARGET_PORT_CLOSED,
                    cause
                            + " The probe reaches that port from inside the pod, so the server listens on localhost only.",
                    "Bind the server to 0.0.0.0.");
        }
        String declared = pod.containers().stream()
                .filter(c -> !c.meshProxy())
                .flatMap(c -> c.ports().stream())
                .map(p -> Integer.toString(p.number()))
                .collect(Collectors.joining(" or "));
        return new Diagnosis(
                Reason.TARGET_PORT_CLOSED,
                cause,
                ServiceLints.undeclared(pod, port)
                        ? "Set targetPort of Service port %d to %s, which the pods declare."
                                .formatted(backend.port().number(), declared)
                        : "Bind the server to 0.0.0.0 and not to localhost, or set targetPort to the port that it listens on.");
    }

    /** What is wrong after all with a backend that would be called fine. */
    Description unless(Description fine) {
        BackendState s = survey.state();
        if (s.endpoints().filter(EndpointHealth.NONE::equals).isPresent()) {
            return empty();
        }
        ProbeResults answers = s.asked(s.live());
        Map<Ref, ProbeResult> reached = answers.reached();
        List<Pod> failing = s.pods().stream()
                .filter(pod -> survey.verdict(pod) == Survey.Verdict.UNHEALTHY
                        || Optional.ofNullable(reached.get(pod.ref()))
                                .filter(ProbeResult::failsForAll)
                                .isPresent())
                .toList();
        if (failing.isEmpty()) {
            // A global load balancer sends requests from the ranges that it sends checks from.
            boolean checksOtherPort = s.live().port() != null && s.backend().balancer() == Balancer.GLOBAL;
            return (checksOtherPort
                            ? Reachability.networkPolicy(
                                    s, s.live().on(s.backend().protocol(), null))
                            : Optional.<Obstacle>empty())
                    .map(obstacle -> fine.caution(FailureDiagnosis.of(obstacle, s)
                            .and("The check is on another port, but requests come to this one from the same ranges.")))
                    .orElse(fine);
        }
        Diagnosis why = new Diagnosis(
                Reason.CHECK_FAILING,
                "%d of %d ready pods fail %s%s."
                        .formatted(
                                failing.size(),
                                s.pods().size(),
                                s.live(),
                                answers.anyFailed() ? ": " + answers.failure() : " when the load balancer asks"),
                "Read the logs of one: kubectl -n %s logs %s"
                        .formatted(
                                s.backend().ref().namespace(),
                                failing.getFirst().name()));
        return 2 * failing.size() > s.pods().size() ? Description.blocked(why) : fine.caution(why);
    }

    private Description empty() {
        BackendState s = survey.state();
        Backend backend = s.backend();
        String namespace = backend.ref().namespace();
        if (backend.service().selector().isEmpty()) {
            return Description.blocked(new Diagnosis(
                    Reason.NO_ENDPOINTS,
                    "The Service has no selector, and the load balancer has no endpoint for it.",
                    "Give the Service a selector, or an EndpointSlice of pods in this cluster."));
        }
        Duration patience = s.settings().timeToPass(s.live().timings().legal());
        boolean young = s.snapshot()
                        .within(requireNonNull(backend.healthCheck()).created(), patience)
                || s.pods().stream()
                        .allMatch(pod -> s.snapshot()
                                .within(
                                        requireNonNullElse(
                                                pod.readySince(), pod.meta().created()),
                                        patience));
        return young
                ? FailureDiagnosis.starting()
                : Description.blocked(new Diagnosis(
                        Reason.NO_ENDPOINTS,
                        "Pods are ready, but the backend service's %s no endpoint, so every request fails."
                                .formatted(backend.neg() ? "NEGs hold" : "instance groups hold"),
                        "Read why GKE attaches none: kubectl -n %s describe service %s"
                                .formatted(namespace, backend.ref().name())));
    }
}
