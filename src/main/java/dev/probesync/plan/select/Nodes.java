package dev.probesync.plan.select;

import dev.probesync.model.Backend;
import dev.probesync.model.Firewall;
import dev.probesync.model.Gateway;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.Frontends;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The cluster's nodes as firewall rules name them, as far as the rules that GKE has written show it.
 *
 * @param ownRule the rule with which GKE admits the probers for this backend's load balancer
 * @param tags empty if unknown
 */
record Nodes(Optional<Firewall> ownRule, Optional<String> network, List<String> tags) {
    static Nodes of(Snapshot snapshot, Backend backend, List<Firewall> rules) {
        String ingressName = "k8s-fw-l7--" + snapshot.cloud().orElseThrow().clusterId();
        Optional<Firewall> ingress =
                rules.stream().filter(rule -> rule.name().equals(ingressName)).findFirst();
        Optional<Firewall> own = backend.gateway() ? gatewayRule(snapshot, backend, rules) : ingress;
        // A Gateway's rule shows the network but has no tag.
        Optional<Firewall> tagged = ingress.or(() -> podRule(backend, rules, own));
        return new Nodes(
                own,
                own.or(() -> tagged).map(Firewall::network),
                tagged.map(Firewall::targets).orElse(List.of()));
    }

    /** A Gateway names its rule. Where the Gateway is not in view, the rule's name starts as the backend service's. */
    private static Optional<Firewall> gatewayRule(Snapshot snapshot, Backend backend, List<Firewall> rules) {
        Set<String> named = Frontends.gkeParents(snapshot.cluster(), backend)
                .flatMap(parent -> Stream.ofNullable(snapshot.cluster().get(Gateway.class, parent.gateway())))
                .flatMap(gateway -> gateway.firewalls().stream())
                .collect(Collectors.toSet());
        Optional<String> prefix = Optional.ofNullable(backend.backendService())
                .map(service -> service.id().name().replaceFirst("^([^-]*-[^-]*-).*", "$1l7-"));
        return rules.stream()
                .filter(rule -> named.isEmpty()
                        ? prefix.filter(rule.name()::startsWith).isPresent()
                        : named.contains(rule.name()))
                .findFirst();
    }

    /** Each cluster has a rule that admits its pods' range to its nodes. Two networks can use one range. */
    private static Optional<Firewall> podRule(Backend backend, List<Firewall> rules, Optional<Firewall> own) {
        Optional<Cidr> pod = backend.pods().stream()
                .flatMap(p -> Stream.ofNullable(Cidr.parse(p.ip())))
                .findFirst();
        List<Firewall> found = rules.stream()
                .filter(rule -> namedByGke(rule.name()) && rule.name().endsWith("-all"))
                .filter(rule -> own.stream().allMatch(known -> known.network().equals(rule.network())))
                .filter(rule ->
                        pod.isPresent() && rule.sources().stream().anyMatch(range -> Cidr.covers(range, pod.get())))
                .toList();
        return found.size() == 1 ? Optional.of(found.getFirst()) : Optional.empty();
    }

    boolean targetedBy(Firewall rule) {
        // With the network unknown, the rule of some other Gateway would seem to open every port.
        boolean inNetwork =
                network.map(rule.network()::equals).orElse(!rule.name().startsWith("gkegw"));
        boolean onTag = tags.isEmpty()
                ? rule.targets().stream().anyMatch(Nodes::namedByGke)
                : !Collections.disjoint(rule.targets(), tags);
        return inNetwork && (rule.targets().isEmpty() || onTag);
    }

    private static boolean namedByGke(String name) {
        return name.startsWith("gke-") || name.startsWith("gk3-");
    }
}
