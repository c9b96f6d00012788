package dev.probesync.plan.resolve;

import dev.probesync.model.Cluster;
import dev.probesync.model.Pod;
import dev.probesync.model.Service;
import dev.probesync.model.Typos;
import dev.probesync.plan.observe.Snapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which pods a Service selects, and which it was probably meant to. */
public final class Selectors {
    private Selectors() {}

    /** Manifests lack the labels that are set at run time, as Vault's and Patroni's are. The workload that matches the rest stands in. */
    static List<Pod> pods(Snapshot snapshot, Service service) {
        List<Pod> selected = snapshot.cluster().podsOf(service);
        if (!selected.isEmpty() || !snapshot.files()) {
            return selected;
        }
        List<Pod> partly = snapshot
                .cluster()
                .inNamespace(Pod.class, service.ref().namespace())
                .stream()
                .filter(pod -> matchesTheRest(service, pod))
                .toList();
        return nearest(service, partly.stream()).or(() -> partly.stream().findFirst()).stream()
                .toList();
    }

    private static boolean matchesTheRest(Service service, Pod pod) {
        Map<String, String> absent = absent(service, pod);
        boolean ownPod = absent.getOrDefault("statefulset.kubernetes.io/pod-name", "")
                .matches(Pattern.quote(pod.owner().name()) + "-[0-9]+");
        boolean rest = (ownPod || absent.size() < service.selector().size())
                && service.selector().entrySet().stream()
                        .allMatch(label -> absent.containsKey(label.getKey())
                                || pod.labels().entrySet().contains(label));
        boolean servesPort = service.ports().stream()
                .map(port -> pod.resolve(port.target()))
                .anyMatch(port -> port != null
                        && pod.containers().stream().anyMatch(c -> c.ports().isEmpty() || c.declares(port)));
        return rest && servesPort && absent.entrySet().stream().noneMatch(label -> resembles(label, pod));
    }

    /** The selector's labels that the pod does not have at all. */
    public static Map<String, String> absent(Service service, Pod pod) {
        Map<String, String> absent = new TreeMap<>(service.selector());
        absent.keySet().removeAll(pod.labels().keySet());
        return absent;
    }

    /** By its name and its labels. Empty if none has anything in common with the Service. */
    public static Optional<Pod> nearest(Service service, Stream<Pod> pods) {
        ToLongFunction<Pod> score = pod -> (pod.owner().name().equals(service.name()) ? 3 : 0)
                + service.selector().entrySet().stream()
                        .mapToLong(label -> pod.labels().entrySet().contains(label) ? 2 : resembles(label, pod) ? 1 : 0)
                        .sum();
        return pods.filter(pod -> score.applyAsLong(pod) > 0).max(Comparator.comparingLong(score));
    }

    /** Whether the Service can hardly be meant for any other workload. */
    public static boolean meant(Cluster cluster, Service service, Pod pod) {
        return pod.owner().name().equals(service.name())
                || (cluster.servicesOf(pod).isEmpty()
                        && service.selector().entrySet().stream().allMatch(label -> resembles(label, pod)));
    }

    /** A slip in the value, or the same value under a like key, as {@code app} is to {@code app.kubernetes.io/name}. */
    private static boolean resembles(Map.Entry<String, String> label, Pod pod) {
        return pod.labels().entrySet().stream()
                .anyMatch(own -> own.getKey().equals(label.getKey())
                        ? Typos.alike(own.getValue(), label.getValue())
                        : own.getValue().equals(label.getValue())
                                && Typos.alike(shortKey(own.getKey()), shortKey(label.getKey())));
    }

    private static String shortKey(String key) {
        String name = key.substring(key.lastIndexOf('/') + 1);
        return Set.of("app", "k8s-app", "run").contains(name) ? "name" : name;
    }
}
