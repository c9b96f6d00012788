package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Pod;
import dev.probesync.model.Reason;
import dev.probesync.model.Service;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.model.Workload;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.Selectors;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why a backend has no pods that can serve, or too few. No health check can cure that. */
final class PodsDiagnosis {
    /** A pod that is not ready by now is not merely starting. */
    private static final Duration START = Duration.ofMinutes(5);

    private final Snapshot snapshot;
    private final Evidence evidence;
    private final Backend backend;
    private final Service service;
    private final List<Pod> pods;

    PodsDiagnosis(Snapshot snapshot, Evidence evidence, Backend backend) {
        this.snapshot = snapshot;
        this.evidence = evidence;
        this.backend = backend;
        service = backend.service();
        pods = backend.pods().stream().filter(pod -> !pod.terminating()).toList();
    }

    /** Empty if a pod takes traffic, or the endpoints are not the selector's to choose. */
    Optional<Description> none() {
        if (service.selector().isEmpty() || backend.leftOut() || pods.stream().anyMatch(backend::takesTraffic)) {
            return Optional.empty();
        }
        if (pods.isEmpty()) {
            return Optional.of(snapshot.files() ? notInInput() : unselected());
        }
        return Optional.of(Description.of(
                pods.stream().anyMatch(this::stuck) ? State.BLOCKED : State.PENDING,
                notReady(pods, "No pod is ready, so every request fails.")));
    }

    /** A few pods that are starting are routine. */
    Description some(Description fine) {
        List<Pod> unready =
                pods.stream().filter(pod -> !backend.takesTraffic(pod)).toList();
        long stuck = unready.stream().filter(this::stuck).count();
        if (stuck == 0 && 2 * unready.size() <= pods.size()) {
            return fine;
        }
        Diagnosis why = notReady(unready, "%d of %d pods are not ready.".formatted(unready.size(), pods.size()));
        return 2 * stuck > pods.size() ? Description.blocked(why) : fine.caution(why);
    }

    private boolean stuck(Pod pod) {
        Pod.Waiting waiting = pod.waiting();
        return (waiting != null && !waiting.usual())
                || !snapshot.within(pod.meta().created(), START);
    }

    private Diagnosis notReady(List<Pod> unready, String effect) {
        Pod pod = unready.stream()
                .max(Comparator.comparing(
                                (Pod p) -> p.waiting() != null && !p.waiting().usual())
                        .thenComparing(this::stuck))
                .orElseThrow();
        Pod.Waiting waiting = pod.waiting();
        String kubectl = "kubectl -n " + pod.ref().namespace();
        String describe = "Read its events: %s describe pod %s".formatted(kubectl, pod.name());
        if (waiting == null) {
            return new Diagnosis(
                    Reason.PODS_NOT_READY, "%s Pod %s has not started.".formatted(effect, pod.name()), describe);
        }
        String words = waiting.reason() + (waiting.message().isEmpty() ? "" : " (" + waiting.message() + ")");
        if (waiting.container().isEmpty()) {
            return new Diagnosis(
                    Reason.PODS_NOT_READY,
                    "%s Pod %s is not scheduled: %s.".formatted(effect, pod.name(), words),
                    describe);
        }
        String subject = "%s Container %s of pod %s".formatted(effect, waiting.container(), pod.name());
        String logs = "Read its logs: %s logs %s -c %s".formatted(kubectl, pod.name(), waiting.container());
        return switch (waiting.reason()) {
            case "" ->
                new Diagnosis(
                        Reason.PODS_NOT_READY,
                        subject + " is running, and does not pass its readiness or startup probe.",
                        logs);
            case "CrashLoopBackOff" ->
                new Diagnosis(Reason.PODS_NOT_READY, subject + " keeps crashing: " + words + ".", logs + " --previous");
            case "Error", "OOMKilled", "Completed" ->
                new Diagnosis(Reason.PODS_NOT_READY, subject + " has ended: " + words + ".", logs);
            default -> new Diagnosis(Reason.PODS_NOT_READY, subject + " is waiting: " + words + ".", describe);
        };
    }

    private Description notInInput() {
        Optional<Pod> nearest = Selectors.nearest(service, inNamespace());
        return nearest.filter(pod -> Selectors.meant(snapshot.cluster(), service, pod))
                        .isPresent()
                ? mismatch(nearest)
                : Description.uncertain(new Diagnosis(
                        Reason.NOT_IN_INPUT,
                        "No workload in the input matches the selector %s.%s"
                                .formatted(labels(service.selector()), beside(nearest)),
                        "Add the workload's manifest, or correct the selector."));
    }

    private Description unselected() {
        // The workload is usually named as its Service or its last pods say, and one read is cheaper than four lists.
        String namespace = service.ref().namespace();
        Pod.Owner likely =
                backend.pods().stream().map(Pod::owner).findFirst().orElse(new Pod.Owner("Deployment", service.name()));
        Optional<List<Workload>> workloads = evidence.workload(namespace, likely)
                .filter(workload -> service.selects(workload.template()))
                .map(List::of)
                .or(() -> evidence.workloads(namespace));
        if (workloads.isEmpty()) {
            Optional<Pod> nearest = Selectors.nearest(service, inNamespace())
                    .filter(pod -> Selectors.meant(snapshot.cluster(), service, pod));
            return nearest.isPresent()
                    ? mismatch(nearest)
                    : Description.uncertain(new Diagnosis(
                            Reason.NO_PODS,
                            "The selector %s matches no pod, and probesync may not list the workloads to see whether that is on purpose."
                                    .formatted(labels(service.selector())),
                            "Let it list deployments, statefulsets and daemonsets."));
        }
        return workloads.get().stream()
                .filter(workload -> service.selects(workload.template()))
                .max(Comparator.comparingInt(Workload::replicas))
                .map(this::withoutPods)
                .orElseGet(() -> mismatch(Selectors.nearest(
                        service, Stream.concat(workloads.get().stream().map(Workload::template), inNamespace()))));
    }

    private Description withoutPods(Workload workload) {
        Pod.Owner owner = workload.template().owner();
        if (workload.replicas() == 0) {
            return Description.of(
                    State.SKIPPED,
                    new Diagnosis(
                            Reason.NO_PODS,
                            owner + " is scaled to zero, so requests for it fail.",
                            "If it should serve, scale it up."));
        }
        Diagnosis why = new Diagnosis(
                Reason.NO_PODS,
                owner + " should have pods and has none, so every request fails.",
                "Read its events: kubectl -n %s describe %s"
                        .formatted(service.ref().namespace(), owner.toString().toLowerCase(Locale.ROOT)));
        return workload.failure().isEmpty()
                ? Description.of(State.PENDING, why)
                : Description.blocked(why.and("It reports: " + workload.failure()));
    }

    private Description mismatch(Optional<Pod> nearest) {
        return Description.blocked(new Diagnosis(
                Reason.SELECTOR_MISMATCH,
                "The selector %s matches no pod and no workload, so every request fails.%s"
                        .formatted(labels(service.selector()), beside(nearest)),
                nearest.isPresent()
                        ? "Make the Service's selector and those labels agree."
                        : "Deploy the workload in this namespace, or correct the selector."));
    }

    private Stream<Pod> inNamespace() {
        return snapshot.cluster().inNamespace(Pod.class, service.ref().namespace()).stream()
                .filter(pod -> !pod.terminating());
    }

    private static String beside(Optional<Pod> nearest) {
        return nearest.map(
                        pod -> " The nearest is %s, whose pods have %s.".formatted(pod.owner(), labels(pod.labels())))
                .orElse("");
    }

    static String labels(Map<String, String> labels) {
        return labels.isEmpty()
                ? "no labels"
                : Text.shorten(
                        new TreeMap<>(labels)
                                .entrySet().stream().map(Object::toString).collect(Collectors.joining(",")),
                        400);
    }
}
