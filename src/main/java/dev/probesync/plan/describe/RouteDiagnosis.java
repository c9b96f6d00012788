package dev.probesync.plan.describe;

import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.Resource;
import dev.probesync.model.Text;
import dev.probesync.plan.resolve.UrlMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which rule takes a URL, or why none does. */
public final class RouteDiagnosis {
    private RouteDiagnosis() {}

    public static List<String> of(
            UrlMap.Request request, List<UrlMap.Hit> hits, List<Ingress> ingresses, List<HttpRoute> routes) {
        if (hits.isEmpty()) {
            return List.of(Text.plain(UrlMap.naming(ingresses, routes, request.host())
                    .findFirst()
                    .map(frontend -> frontend instanceof Ingress ingress
                            ? name(ingress) + " has that host, but "
                                    + (ingress.balancer() == null
                                            ? "is not served by GKE, so probesync cannot follow it."
                                            : "takes only https, since " + Names.ALLOW_HTTP + " is false.")
                            : "%s has that host, but no rule takes %s over %s on port %d through a single-cluster Gateway of GKE's."
                                    .formatted(name(frontend), request.path(), request.scheme(), request.port()))
                    .orElse("No GKE Ingress or HTTPRoute in the namespaces that were read takes %s%s."
                            .formatted(request.host(), request.path()))));
        }
        Stream<String> doubt = hits.size() > 1
                ? Stream.of("%d load balancers take this URL. DNS decides which one gets it, and was not asked."
                        .formatted(hits.size()))
                : Stream.empty();
        return Stream.concat(doubt, hits.stream().map(hit -> step(request, hit)))
                .map(Text::plain)
                .toList();
    }

    private static String step(UrlMap.Request request, UrlMap.Hit hit) {
        String rule = hit.path().isEmpty()
                ? "%s has no rule for %s%s, and sends it to its default backend"
                        .formatted(name(hit.frontend()), request.host(), request.path())
                : "%s takes it by %s and path %s"
                        .formatted(
                                name(hit.frontend()),
                                hit.host().isEmpty() ? "its rule for any host" : "host " + hit.host(),
                                hit.path());
        if (hit.redirects()) {
            return rule + ", and answers with a redirect. Explain the URL that it leads to.";
        } else if (hit.backends().stream().anyMatch(backend -> backend.service().equals(Names.DEFAULT_BACKEND))) {
            return rule
                    + ", which is GKE's own and answers 404. Add a path for it. Only pathType Prefix, or a path that ends in /*, covers what is below it.";
        }
        String backends = Stream.concat(
                        hit.backends().stream().map(backend -> backend.service() + ":" + backend.port()),
                        hit.others().stream())
                .collect(Collectors.joining(" and "));
        return rule
                + (backends.isEmpty() ? ", which sends requests to no Service." : ", which leads to " + backends + ".");
    }

    private static String name(Resource frontend) {
        return (frontend instanceof Ingress ? "Ingress " : "HTTPRoute ") + frontend.ref();
    }
}
