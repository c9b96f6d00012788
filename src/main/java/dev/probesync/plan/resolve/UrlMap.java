package dev.probesync.plan.resolve;

import dev.probesync.model.Cluster;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.PortOf;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows a request through the hosts and paths of Ingresses and HTTPRoutes, as the load balancers that GKE builds do. */
public final class UrlMap {
    /** A GET with no headers. {@code host} is in lower case. */
    public record Request(String scheme, String host, int port, String path, Map<String, String> query) {}

    /**
     * The rule that takes the request in one load balancer.
     *
     * @param host as the rule has it; empty for any
     * @param path as the rule has it; empty for an Ingress's default backend
     * @param others backends that are no Service
     */
    public record Hit(
            Resource frontend,
            String host,
            String path,
            List<PortOf> backends,
            List<String> others,
            boolean redirects) {}

    private record Candidate(Hit hit, HttpRoute.Match match) {}

    private static final Comparator<String> MOST_SPECIFIC = Comparator.comparing(
                    (String host) -> !host.isEmpty() && !host.startsWith("*"))
            .thenComparingInt(String::length);

    /** The Gateway API's order. Of equals the first wins, so the oldest route must come first. */
    private static final Comparator<Candidate> PRECEDENCE = Comparator.comparing(
                    (Candidate c) -> c.hit().host(), MOST_SPECIFIC)
            .thenComparing(c -> c.match().type().equals("Exact"))
            .thenComparingInt(c -> c.match().path().length())
            .thenComparing(c -> !c.match().method().isEmpty())
            .thenComparingInt(c -> c.match().query().size());

    private UrlMap() {}

    /**
     * No name is looked up, so each load balancer that may be the one gives a hit: those at the address, else those that
     * name the host, else those that take any.
     */
    public static List<Hit> of(Cluster cluster, List<Ingress> ingresses, List<HttpRoute> routes, Request request) {
        List<Hit> atAddress = new ArrayList<>();
        List<Hit> all = new ArrayList<>();
        ingresses.stream()
                .filter(ingress -> ingress.balancer() != null || ingress.misclassed())
                .filter(ingress -> request.scheme().equals("https")
                        || !"false".equalsIgnoreCase(ingress.annotations().get(Names.ALLOW_HTTP)))
                .forEach(ingress -> (ingress.addresses().contains(request.host()) ? atAddress : all)
                        .add(through(ingress, request)));
        List<Hit> named = new ArrayList<>(
                all.stream().filter(hit -> !hit.host().isEmpty()).toList());
        List<Resource> naming = naming(ingresses, routes, request.host()).toList();
        Set<Ref> forHost = routes.stream()
                .filter(naming::contains)
                .flatMap(route -> route.parents().stream())
                .map(HttpRoute.Parent::gateway)
                .collect(Collectors.toSet());
        Map<Ref, List<Candidate>> byGateway = new TreeMap<>();
        routes.stream()
                .sorted(Resource.OLDEST_FIRST)
                .forEach(route -> route.parents()
                        .forEach(parent -> candidates(cluster, route, parent, request)
                                .forEach(byGateway.computeIfAbsent(parent.gateway(), _ -> new ArrayList<>())::add)));
        byGateway.forEach((ref, candidates) -> {
            Gateway gateway = cluster.get(Gateway.class, ref);
            candidates.stream().max(PRECEDENCE).map(Candidate::hit).ifPresent(hit -> {
                boolean addressed = gateway != null && gateway.addresses().contains(request.host());
                (addressed ? atAddress : forHost.contains(ref) || !hit.host().isEmpty() ? named : all).add(hit);
            });
        });
        boolean known = !named.isEmpty() || !naming.isEmpty();
        return (!atAddress.isEmpty()
                        ? atAddress
                        : known
                                ? named
                                : all.stream()
                                        .filter(hit -> !hit.path().isEmpty()
                                                || !hit.backends().stream()
                                                        .allMatch(
                                                                b -> b.service().equals(Names.DEFAULT_BACKEND)))
                                        .toList())
                .stream().distinct().toList();
    }

    /** The Ingresses and HTTPRoutes, whoever serves them, that have a rule for the host. */
    public static Stream<Resource> naming(List<Ingress> ingresses, List<HttpRoute> routes, String host) {
        Predicate<String> names = pattern -> !pattern.isEmpty() && Routes.covers(pattern, host);
        return Stream.concat(
                ingresses.stream()
                        .filter(ingress ->
                                ingress.rules().stream().map(Ingress.Rule::host).anyMatch(names)),
                routes.stream().filter(route -> route.hostnames().stream().anyMatch(names)));
    }

    /** A host's rule that has no such path leads to the default backend, and not to the rule without a host. */
    private static Hit through(Ingress ingress, Request request) {
        // Of two rules for one host, GKE keeps the last.
        Optional<Ingress.Rule> rule = ingress.rules().reversed().stream()
                .filter(r -> r.http() && Routes.covers(r.host(), request.host()))
                .max(Comparator.comparing(Ingress.Rule::host, MOST_SPECIFIC));
        Optional<Ingress.Path> path = rule.stream()
                .flatMap(r -> r.paths().stream())
                .filter(p -> matchLength(p, request.path()) >= 0)
                .max(Comparator.comparingInt((Ingress.Path p) -> matchLength(p, request.path()))
                        .thenComparing(p -> p.type().equals("Exact")));
        return new Hit(
                ingress,
                rule.map(Ingress.Rule::host).orElse(""),
                path.map(p -> p.path().isEmpty() ? "/*" : p.path()).orElse(""),
                Stream.ofNullable(path.isPresent() ? path.get().backend() : ingress.fallback())
                        .toList(),
                List.of(),
                false);
    }

    /** Negative for no match. GKE's own path type matches the whole path, unless it ends in a slash and a star. */
    private static int matchLength(Ingress.Path rule, String path) {
        String pattern = rule.path();
        if (rule.type().equals("Prefix")) {
            return underPrefix(pattern, path)
                    ? Math.min(path.length(), stem(pattern).length() + 1)
                    : -1;
        } else if (!rule.type().equals("Exact") && (pattern.isEmpty() || pattern.endsWith("/*"))) {
            String start = pattern.isEmpty() ? "/" : pattern.substring(0, pattern.length() - 1);
            return path.startsWith(start) ? start.length() : -1;
        }
        return pattern.equals(path) ? path.length() + 1 : -1;
    }

    private static boolean underPrefix(String prefix, String path) {
        return (path + "/").startsWith(stem(prefix) + "/");
    }

    private static String stem(String prefix) {
        return prefix.endsWith("/") ? prefix.substring(0, prefix.length() - 1) : prefix;
    }

    private static Stream<Candidate> candidates(
            Cluster cluster, HttpRoute route, HttpRoute.Parent parent, Request request) {
        Routes.Admission admission = Routes.admission(cluster, route, parent);
        Gateway gateway = cluster.get(Gateway.class, parent.gateway());
        // A route that is not accepted takes no request, but is what someone who asks about its host needs to see.
        Stream<String> listeners = gateway != null && admission.serves()
                ? Routes.listeners(gateway, route, parent)
                        .filter(l -> l.protocol().equalsIgnoreCase(request.scheme()) && l.port() == request.port())
                        .map(Gateway.Listener::hostname)
                : Stream.of("")
                        .filter(_ -> admission.serves()
                                || (admission.rejects()
                                        && Frontends.gkeParents(cluster, route)
                                                .findAny()
                                                .isEmpty()));
        return listeners
                .filter(listener -> Routes.covers(listener, request.host()))
                .flatMap(listener -> route.hostnames().isEmpty() ? Stream.of(listener) : route.hostnames().stream())
                .filter(host -> Routes.covers(host, request.host()))
                .flatMap(host -> route.rules().stream()
                        .flatMap(rule -> rule.matches().stream()
                                .filter(match -> matches(match, request))
                                .map(match -> new Candidate(
                                        new Hit(
                                                route,
                                                host,
                                                match.path(),
                                                rule.backends(),
                                                rule.others(),
                                                rule.redirects()),
                                        match))));
    }

    private static boolean matches(HttpRoute.Match match, Request request) {
        boolean path = match.type().equals("PathPrefix")
                ? underPrefix(match.path(), request.path())
                : match.path().equals(request.path());
        return path
                && !match.headers()
                && Set.of("", "GET").contains(match.method())
                && request.query().entrySet().containsAll(match.query().entrySet());
    }
}
