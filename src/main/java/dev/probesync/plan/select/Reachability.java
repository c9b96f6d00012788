package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Firewall;
import dev.probesync.model.NetworkPolicy;
import dev.probesync.model.Pod;
import dev.probesync.plan.lint.IngressSyncErrors;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the NetworkPolicies and the VPC firewall rules put between Google's probers and a port. Network and hierarchical
 * firewall policies can overrule the latter either way, and are not read.
 */
public final class Reachability {
    private static final Cidr SOURCE = requireNonNull(Cidr.parse("35.191.0.0/16"));
    /** The priority of the rule that GKE writes. */
    private static final int GKE_PRIORITY = 1000;

    private Reachability() {}

    public static Optional<Obstacle> obstacle(BackendState state, Check check) {
        Backend backend = state.backend();
        Map<Integer, Set<String>> endpoints = new TreeMap<>();
        for (Pod pod : state.snapshot().files() ? List.<Pod>of() : state.pods()) {
            Integer port = backend.podPort(check, pod);
            if (port != null) {
                int probed = backend.neg()
                        ? port
                        : requireNonNullElse(
                                check.port(), requireNonNullElse(backend.port().nodePort(), port));
                endpoints.computeIfAbsent(probed, _ -> new TreeSet<>()).add(pod.endpoint());
            }
        }
        return networkPolicy(state, check)
                .or(() -> endpoints.entrySet().stream()
                        .flatMap(at -> firewall(state, at.getKey(), at.getValue()).stream())
                        .findFirst());
    }

    public static Optional<Obstacle> networkPolicy(BackendState state, Check check) {
        Backend backend = state.backend();
        // Otherwise the pod sees a node as the source, so Google's ranges do not matter to a NetworkPolicy.
        boolean seesProbers = backend.neg() || backend.service().localTraffic();
        List<NetworkPolicy> policies = state.snapshot()
                .cluster()
                .inNamespace(NetworkPolicy.class, backend.ref().namespace());
        for (Pod pod : seesProbers ? state.pods() : List.<Pod>of()) {
            Integer port = backend.podPort(check, pod);
            List<NetworkPolicy> isolating = policies.stream()
                    .filter(p -> p.pods().matches(pod.labels()))
                    .toList();
            if (port != null
                    && !isolating.isEmpty()
                    && isolating.stream().flatMap(p -> p.rules().stream()).noneMatch(rule -> admits(rule, pod, port))) {
                return Optional.of(new Obstacle(
                        Obstacle.Kind.NETWORK_POLICY, port, isolating.getFirst().name()));
            }
        }
        return Optional.empty();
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

    private static Optional<Obstacle> firewall(BackendState state, int port, Set<String> addresses) {
        List<Firewall> all = state.evidence().network().rules();
        Nodes nodes = Nodes.of(state.snapshot(), state.backend(), all);
        // Among rules of one priority, a denial wins.
        List<Firewall> rules = all.stream()
                .filter(rule -> nodes.targetedBy(rule) && rule.ports().stream().anyMatch(range -> within(port, range)))
                .filter(rule -> rule.sources().stream()
                        .anyMatch(cidr -> rule.allow() ? Cidr.covers(cidr, SOURCE) : Cidr.overlaps(cidr, SOURCE)))
                .sorted(Comparator.comparingInt(Firewall::priority).thenComparing(Firewall::allow))
                .toList();
        return addresses.stream()
                .map(address ->
                        rules.stream().filter(rule -> appliesTo(rule, address)).findFirst())
                .filter(first -> first.filter(Firewall::allow).isEmpty())
                .findFirst()
                .map(first -> first.filter(rule -> rule.priority() <= GKE_PRIORITY)
                        .map(rule -> new Obstacle(Obstacle.Kind.DENIED, port, rule.name()))
                        .orElseGet(() -> notAllowed(state, nodes, port)));
    }

    /** GKE's rules for a LoadBalancer Service have the nodes' tag, but apply only to that balancer's address. */
    private static boolean appliesTo(Firewall rule, String address) {
        Cidr endpoint = Cidr.parse(address);
        return rule.destinations().isEmpty()
                || (endpoint != null && rule.destinations().stream().anyMatch(range -> Cidr.covers(range, endpoint)));
    }

    private static Obstacle notAllowed(BackendState state, Nodes nodes, int port) {
        if (state.evidence().network().shared()
                || IngressSyncErrors.cannotWriteFirewall(state.snapshot(), state.backend())) {
            return new Obstacle(Obstacle.Kind.NO_RULE, port, "");
        }
        return nodes.ownRule()
                .map(own -> new Obstacle(Obstacle.Kind.NOT_YET_OPEN, port, own.name()))
                .orElse(new Obstacle(Obstacle.Kind.NO_RULE_IN_VIEW, port, ""));
    }

    private static boolean within(int port, String range) {
        int dash = range.indexOf('-');
        return Integer.parseInt(dash < 0 ? range : range.substring(0, dash)) <= port
                && port <= Integer.parseInt(range.substring(dash + 1));
    }
}
