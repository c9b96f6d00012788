package dev.probesync.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.kube.Scope;
import dev.probesync.kube.Store;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.NotExamined;
import dev.probesync.model.PortOf;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Results;
import dev.probesync.model.Service;
import dev.probesync.plan.Planner;
import dev.probesync.plan.describe.RouteDiagnosis;
import dev.probesync.plan.lint.Unexamined;
import dev.probesync.plan.resolve.Frontends;
import dev.probesync.plan.resolve.UrlMap;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Pass;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where {@code explain} starts, if not at a Service. */
sealed interface Entrance {
    /**
     * The backends that it leads to.
     *
     * @param steps how it gets there, in words
     * @param served false if it ends at none of the user's
     */
    record Way(List<String> steps, Results results, boolean served) {}

    Way follow(Observer observer, boolean files);

    static Optional<Entrance> parse(String text) {
        Matcher url = Url.FORM.matcher(text);
        Matcher named = Named.FORM.matcher(text);
        return url.matches()
                ? Optional.of(Url.of(url))
                : named.matches() ? Optional.of(new Named(named.group(1), named.group(2))) : Optional.empty();
    }

    /** The findings for these Service ports, as these frontends use them. */
    private static Results results(
            Observer observer, boolean files, List<? extends Resource> frontends, List<PortOf> backends) {
        Store store = observer.origin().store();
        List<Ref> services = backends.stream()
                .map(PortOf::service)
                .distinct()
                .filter(ref -> !ref.equals(Names.DEFAULT_BACKEND))
                .toList();
        Map<Boolean, List<Ref>> inScope = services.stream()
                .collect(Collectors.partitioningBy(
                        ref -> observer.origin().scope().includes(store, ref)));
        List<Finding> findings = Pass.findings(observer, requireNonNull(inScope.get(true)), Wiring.workers()).stream()
                .filter(finding -> !Collections.disjoint(finding.frontends(), frontends))
                .filter(finding ->
                        Frontends.ports(backends, finding.service(), store.get(Service.class, finding.service()))
                                .stream()
                                .anyMatch(port -> Objects.equals(port.numberOrNull(), finding.port())))
                .toList();
        Stream<NotExamined> notExamined = Stream.of(
                        frontends.stream()
                                .flatMap(frontend -> frontend instanceof Ingress ingress
                                        ? Unexamined.of(ingress)
                                        : Unexamined.of(store, (HttpRoute) frontend)),
                        requireNonNull(inScope.get(false)).stream()
                                .map(ref -> new NotExamined(
                                        "Service " + ref, "It is outside --namespace or --selector.", true)),
                        observer.origin().notExamined().stream().filter(NotExamined::fails))
                .flatMap(passedOver -> passedOver);
        return new Results(
                findings,
                observer.lints().stream()
                        .filter(lint -> frontends.contains(lint.ingress()))
                        .toList(),
                notExamined.toList(),
                files);
    }

    /** An Ingress or HTTPRoute, in whichever namespace has one of that name. */
    record Named(String kind, String name) implements Entrance {
        private static final Pattern FORM = Pattern.compile("(?i)(ing|ingress|ingresses|httproute|httproutes)/([^/]+)");

        @Override
        public Way follow(Observer observer, boolean files) {
            Store store = observer.origin().store();
            // There may be a namespace of that name.
            Ref service = new Ref(kind, name);
            if (Planner.concerns(store, service)) {
                return new Way(
                        List.of(),
                        new Results(
                                Pass.findings(observer, List.of(service), Runnable::run), List.of(), List.of(), files),
                        true);
            }
            boolean ingress = kind.toLowerCase(Locale.ROOT).startsWith("ing");
            List<? extends Resource> frontends = (ingress ? store.list(Ingress.class) : store.list(HttpRoute.class))
                    .stream()
                            .filter(frontend -> frontend.name().equals(name)
                                    && observer.origin()
                                            .scope()
                                            .reads(frontend.ref().namespace()))
                            .toList();
            if (frontends.isEmpty()) {
                throw new Failure(
                        Failure.Kind.SETUP,
                        "There is no %s named %s in the namespaces that were read."
                                .formatted(ingress ? "Ingress" : "HTTPRoute", name));
            }
            Results results = results(
                    observer,
                    files,
                    frontends,
                    frontends.stream()
                            .flatMap(frontend -> (frontend instanceof Ingress own
                                            ? own.backends()
                                            : ((HttpRoute) frontend).backends())
                                    .stream())
                            .toList());
            return new Way(List.of(), results, !results.findings().isEmpty());
        }
    }

    /** It is only matched against the objects. No name is looked up, and no request is sent to it. */
    record Url(UrlMap.Request request) implements Entrance {
        private static final Pattern FORM = Pattern.compile(
                "(?is)(https?)://(?:[^/?#]*@)?([^/?#:]+?)\\.?(?::([0-9]{1,5}))?(/[^?#]*)?(?:\\?([^#]*))?(?:#.*)?");

        private static Url of(Matcher url) {
            String scheme = url.group(1).toLowerCase(Locale.ROOT);
            Map<String, String> query = Arrays.stream(
                            requireNonNullElse(url.group(5), "").split("&", -1))
                    .map(pair -> pair.split("=", 2))
                    .collect(Collectors.toMap(
                            pair -> pair[0], pair -> pair.length > 1 ? pair[1] : "", (first, _) -> first));
            int port = url.group(3) != null ? Integer.parseInt(url.group(3)) : scheme.equals("https") ? 443 : 80;
            return new Url(new UrlMap.Request(
                    scheme, url.group(2).toLowerCase(Locale.ROOT), port, requireNonNullElse(url.group(4), "/"), query));
        }

        @Override
        public Way follow(Observer observer, boolean files) {
            Store store = observer.origin().store();
            Scope scope = observer.origin().scope();
            List<Ingress> ingresses = store.list(Ingress.class).stream()
                    .filter(ingress -> scope.reads(ingress.ref().namespace()))
                    .toList();
            List<HttpRoute> routes = store.list(HttpRoute.class).stream()
                    .filter(route -> scope.reads(route.ref().namespace()))
                    .toList();
            List<UrlMap.Hit> hits = UrlMap.of(store, ingresses, routes, request);
            Results results = results(
                    observer,
                    files,
                    hits.stream().map(UrlMap.Hit::frontend).toList(),
                    hits.stream().flatMap(hit -> hit.backends().stream()).toList());
            return new Way(
                    RouteDiagnosis.of(request, hits, ingresses, routes),
                    results,
                    !results.findings().isEmpty() || hits.stream().anyMatch(UrlMap.Hit::redirects));
        }
    }
}
