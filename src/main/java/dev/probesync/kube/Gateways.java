package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.CheckSpec;
import dev.probesync.model.Gateway;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.PortOf;
import dev.probesync.model.PortRef;
import dev.probesync.model.Ref;
import dev.probesync.model.ReferenceGrant;
import dev.probesync.model.Text;
import dev.probesync.model.Timings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the Gateway API's objects and GKE's HealthCheckPolicy. */
final class Gateways {
    private static final String GROUP = "gateway.networking.k8s.io";
    private static final Pattern PREFIX = Pattern.compile("gkegw[0-9]?-[a-z0-9]{4}-");

    private static final Pattern FIREWALL = Pattern.compile("gkegw[-a-z0-9]+");

    /** What a policy omits is Compute's default, and not what the Gateway has without a policy. */
    private static final Timings POLICY_DEFAULTS = new Timings(5, 5, 2, 2);

    private Gateways() {}

    static Gateway gateway(Meta meta, JsonNode json) {
        JsonNode spec = json.path("spec");
        return new Gateway(
                meta,
                Json.text(spec, "gatewayClassName"),
                Json.each(spec, "listeners")
                        .filter(Gateways::takesHttpRoutes)
                        .map(l -> new Gateway.Listener(
                                Json.text(l, "name"),
                                Json.text(l, "protocol"),
                                Json.integer(l, "port", 0),
                                Json.text(l, "hostname"),
                                Set.of("All", "Selector")
                                        .contains(Json.text(
                                                l.path("allowedRoutes").path("namespaces"), "from"))))
                        .toList(),
                Stream.of(spec, json.path("status"))
                        .flatMap(holder -> Json.each(holder, "addresses"))
                        .map(address -> Json.text(address, "value"))
                        .collect(Collectors.toSet()),
                annotated(json, "networking.gke.io/backend-services", PREFIX),
                annotated(json, "networking.gke.io/firewalls", FIREWALL),
                stall(Json.each(json.path("status"), "conditions"), "Programmed"));
    }

    private static boolean takesHttpRoutes(JsonNode listener) {
        JsonNode allowed = listener.path("allowedRoutes");
        return allowed.path("kinds").isEmpty()
                || Json.each(allowed, "kinds").anyMatch(kind -> is(kind, GROUP, "HTTPRoute"));
    }

    private static Set<String> annotated(JsonNode json, String key, Pattern wanted) {
        return wanted.matcher(Json.text(Mapping.annotations(json), key))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    /** GKE's words for a false condition. One that is only pending is no stall. */
    private static String stall(Stream<JsonNode> conditions, String type) {
        return conditions
                .filter(c -> Json.text(c, "type").equals(type)
                        && Json.text(c, "status").equals("False"))
                .filter(c -> !Json.text(c, "reason").equals("Pending"))
                .map(c -> Text.shorten(
                        "%s=False (%s): %s".formatted(type, Json.text(c, "reason"), Json.text(c, "message")), 400))
                .findFirst()
                .orElse("");
    }

    static HttpRoute route(Meta meta, JsonNode json) {
        JsonNode spec = json.path("spec");
        return new HttpRoute(
                meta,
                Json.texts(spec, "hostnames"),
                Json.each(spec, "parentRefs")
                        .filter(ref -> is(ref, GROUP, "Gateway"))
                        .map(ref -> parent(meta, ref, json.path("status")))
                        .toList(),
                Json.each(spec, "rules").map(rule -> rule(meta, rule)).toList(),
                services(meta, Json.each(spec, "rules").flatMap(Gateways::backendRefs)));
    }

    private static HttpRoute.Parent parent(Meta meta, JsonNode ref, JsonNode status) {
        Ref gateway = target(meta, ref);
        List<JsonNode> reports = Json.each(status, "parents")
                .filter(p -> target(meta, p.path("parentRef")).equals(gateway))
                .toList();
        List<JsonNode> conditions = reports.stream()
                .filter(p -> Json.text(p, "controllerName").equals("networking.gke.io/gateway"))
                .flatMap(p -> Json.each(p, "conditions"))
                .toList();
        boolean accepted = conditions.stream()
                .anyMatch(c -> Json.text(c, "type").equals("Accepted")
                        && Json.text(c, "status").equals("True"));
        return new HttpRoute.Parent(
                gateway,
                Json.text(ref, "sectionName"),
                Json.integer(ref, "port", 0),
                reports.isEmpty() ? "" : Json.text(reports.getFirst(), "controllerName"),
                accepted,
                accepted ? "" : stall(conditions.stream(), "Accepted"),
                stall(conditions.stream(), "Reconciled"));
    }

    private static HttpRoute.Rule rule(Meta meta, JsonNode rule) {
        return new HttpRoute.Rule(
                (rule.path("matches").isEmpty() ? Stream.<JsonNode>of(Json.object()) : Json.each(rule, "matches"))
                        .map(Gateways::match)
                        .toList(),
                services(
                        meta,
                        Json.each(rule, "backendRefs")
                                .filter(ref -> !Json.text(ref, "weight").equals("0"))),
                Json.each(rule, "backendRefs")
                        .filter(ref -> !is(ref, "", "Service"))
                        .map(ref -> Json.text(ref, "kind") + " " + target(meta, ref))
                        .toList(),
                Json.each(rule, "filters").anyMatch(filter -> filter.has("requestRedirect")));
    }

    private static HttpRoute.Match match(JsonNode match) {
        return new HttpRoute.Match(
                requireNonNullElse(Json.optional(match.path("path"), "type"), "PathPrefix")
                        .intern(),
                requireNonNullElse(Json.optional(match.path("path"), "value"), "/"),
                Json.text(match, "method"),
                !match.path("headers").isEmpty(),
                Json.each(match, "queryParams")
                        .collect(Collectors.toMap(
                                q -> Json.text(q, "name"), q -> Json.text(q, "value"), (first, _) -> first)));
    }

    private static List<PortOf> services(Meta meta, Stream<JsonNode> references) {
        return references
                .filter(ref -> is(ref, "", "Service"))
                .map(ref -> new PortOf(target(meta, ref), PortRef.of(Json.integer(ref, "port", 0))))
                .distinct()
                .toList();
    }

    /** The target of a RequestMirror filter, on the rule or on one of its backends, gets a backend service too. */
    private static Stream<JsonNode> backendRefs(JsonNode rule) {
        Stream<JsonNode> mirrors = Stream.concat(Stream.of(rule), Json.each(rule, "backendRefs"))
                .flatMap(holder -> Json.each(holder, "filters"))
                .map(filter -> filter.path("requestMirror").path("backendRef"))
                .filter(JsonNode::isObject);
        return Stream.concat(Json.each(rule, "backendRefs"), mirrors);
    }

    static ReferenceGrant grant(Meta meta, JsonNode json) {
        JsonNode spec = json.path("spec");
        return new ReferenceGrant(
                meta,
                Json.each(spec, "from")
                        .filter(from -> is(from, GROUP, "HTTPRoute"))
                        .map(from -> Json.text(from, "namespace"))
                        .collect(Collectors.toSet()),
                Json.each(spec, "to")
                        .filter(to -> is(to, "", "Service"))
                        .map(to -> Json.text(to, "name"))
                        .collect(Collectors.toSet()));
    }

    static @Nullable HealthCheckPolicy policy(Meta meta, JsonNode json) {
        JsonNode target = json.path("spec").path("targetRef");
        if (!is(target, "", "Service")) {
            return null;
        }
        Ref service = meta.ref().sibling(Json.text(target, "name"));
        JsonNode defaults = json.path("spec").path("default");
        String type = Json.optional(defaults.path("config"), "type");
        JsonNode block =
                defaults.path("config").path(requireNonNullElse(type, "HTTP").toLowerCase(Locale.ROOT) + "HealthCheck");
        String path = Json.text(block, block.has("grpcServiceName") ? "grpcServiceName" : "requestPath");
        String host = Json.text(block, "host");
        CheckSpec check =
                Mapping.checkSpec(type, block, path.isEmpty() ? null : path, host.isEmpty() ? null : host, defaults);
        JsonNode status = json.path("status");
        JsonNode refusal = Stream.concat(Stream.of(status), Json.each(status, "ancestors"))
                .flatMap(s -> Json.each(s, "conditions"))
                .filter(c -> Set.of("Attached", "Accepted").contains(Json.text(c, "type"))
                        && Json.text(c, "status").equals("False"))
                .findFirst()
                .orElseGet(Json::object);
        return new HealthCheckPolicy(
                meta,
                service,
                Mapping.ownership(json, meta.ref().name().equals(Names.policy(service.name()))),
                check.withTimings(check.over(POLICY_DEFAULTS)),
                Json.text(refusal, "reason"),
                Text.shorten(Json.text(refusal, "message"), 300));
    }

    /** An omitted group or kind is the expected one. */
    private static boolean is(JsonNode reference, String group, String kind) {
        return requireNonNullElse(Json.optional(reference, "group"), group).equals(group)
                && requireNonNullElse(Json.optional(reference, "kind"), kind).equals(kind);
    }

    private static Ref target(Meta from, JsonNode reference) {
        return new Ref(
                requireNonNullElse(
                        Json.optional(reference, "namespace"), from.ref().namespace()),
                Json.text(reference, "name"));
    }
}
