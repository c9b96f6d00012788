package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Firewall;
import dev.probesync.model.NetworkPolicy;
import dev.probesync.model.Pod;
import dev.probesync.plan.lint.IngressSyncErrors;
import dev.probesync.plan.observe.Evidence;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Whether Google's probers can get to a port: through the NetworkPolicies and through the VPC firewall. */
public final class Reachability {
    private static final Cidr SOURCE = requireNonNull(Cidr.parse("35.191.0.0/16"));
    /** The priority of the rule that GKE writes. */
    private static final int GKE_PRIORITY = 1000;

    private Reachability() {}

    public static Optional<Obstacle> obstacle(BackendState state, Check check) {
        Backend backend = state.backend();
        List<NetworkPolicy> policies = state.snapshot()
                .cluster()
                .inNamespace(NetworkPolicy.class, backend.ref().namespace());
        Set<Integer> ports = new TreeSet<>();
        for (Pod pod : state.pods()) {
            Integer port = backend.podPort(check, pod);
            if (port == null) {
                continue;
            }
            ports.add(
                    backend.neg()
                            ? port
                            : requireNonNullElse(
                                    check.port(),
                                    requireNonNullElse(backend.port().nodePort(), port)));
            List<NetworkPolicy> isolating = policies.stream()
                    .filter(p -> p.pods().matches(pod.labels()))
                    .toList();
            if (!isolating.isEmpty()
                    && isolating.stream().flatMap(p -> p.rules().stream()).noneMatch(rule -> admits(rule, pod, port))) {
                return Optional.of(new Obstacle(
                        Obstacle.Kind.NETWORK_POLICY, port, isolating.get(0).name()));
            }
        }
        return ports.stream().flatMap(port -> firewall(state, port).stream()).findFirst();
    }

    /** Whether trying the check could show nothing. */
    static boolean blocks(Survey survey, Check check) {
        return survey.blocked()
                && Objects.equals(check.port(), survey.state().live().port());
    }

    private static boolean admits(NetworkPolicy.Rule rule, Pod pod, int port) {
        boolean source = rule.anySource()
                || rule.blocks().stream()
                        .anyMatch(block -> Cidr.covers(block.cidr(), SOURCE)
                                && block.except().stream().noneMatch(except -> Cidr.overlaps(except, SOURCE)));
        return source
                && (rule.ports().isEmpty()
                        || rule.ports().stream()
                                .anyMatch(range -> range.first().name() != null
                                        ? Objects.equals(pod.resolve(range.first()), port)
                                        : range.first().number() <= port && port <= range.last()));
    }

    private static Optional<Obstacle> firewall(BackendState state, int port) {
        Evidence.Network network = state.evidence().network();
        String ingressRule =
                "k8s-fw-l7--" + state.snapshot().cloud().orElseThrow().clusterId();
        Firewall own = network.rules().stream()
                .filter(rule -> state.backend().gateway()
                        ? rule.name().startsWith("gkegw")
                        : rule.name().equals(ingressRule))
                .findFirst()
                .orElse(null);
        // Among rules of one priority, a denial wins.
        Optional<Firewall> first = network.rules().stream()
                .filter(rule -> coversNodes(rule, own) && rule.ports().stream().anyMatch(range -> within(port, range)))
                .filter(rule -> rule.sources().stream()
                        .anyMatch(cidr -> rule.allow() ? Cidr.covers(cidr, SOURCE) : Cidr.overlaps(cidr, SOURCE)))
                .min(Comparator.comparing(Firewall::priority).thenComparing(Firewall::allow));
        if (first.filter(Firewall::allow).isPresent()) {
            return Optional.empty();
        } else if (first.filter(rule -> rule.priority() <= GKE_PRIORITY).isPresent()) {
            return Optional.of(
                    new Obstacle(Obstacle.Kind.DENIED, port, first.get().name()));
        } else if (network.shared() || IngressSyncErrors.cannotWriteFirewall(state.snapshot(), state.backend())) {
            return Optional.of(new Obstacle(Obstacle.Kind.NO_RULE, port, ""));
        }
        return Optional.of(
                own == null
                        ? new Obstacle(Obstacle.Kind.NO_RULE_IN_VIEW, port, "")
                        : new Obstacle(Obstacle.Kind.NOT_YET_OPEN, port, own.name()));
    }

    /** GKE's own rule shows the cluster's network and node tag. Without it, only GKE's way of naming tags is known. */
    private static boolean coversNodes(Firewall rule, @Nullable Firewall own) {
        if (own == null) {
            return rule.targets().isEmpty()
                    || rule.targets().stream().anyMatch(tag -> tag.startsWith("gke-") || tag.startsWith("gk3-"));
        }
        return rule.network().equals(own.network())
                && (rule.targets().isEmpty() || !Collections.disjoint(rule.targets(), own.targets()));
    }

    private static boolean within(int port, String range) {
        int dash = range.indexOf('-');
        return Integer.parseInt(dash < 0 ? range : range.substring(0, dash)) <= port
                && port <= Integer.parseInt(range.substring(dash + 1));
    }
}
