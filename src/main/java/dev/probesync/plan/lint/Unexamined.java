package dev.probesync.plan.lint;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Cluster;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import dev.probesync.plan.resolve.Frontends;
import dev.probesync.plan.resolve.Routes;
import java.util.Set;
import java.util.stream.Stream;

/** Why an object that leads traffic to pods gets no row in a report. Each result is empty if it does get one. */
public final class Unexamined {
    private Unexamined() {}

    public static Stream<NotExamined> of(Ingress ingress) {
        String className =
                ingress.annotations().getOrDefault(Names.INGRESS_CLASS, requireNonNullElse(ingress.className(), ""));
        return ingress.balancer() != null || ingress.misclassed()
                ? Stream.empty()
                : Stream.of(new NotExamined(
                        "Ingress " + ingress.ref(),
                        "Class " + className + " is not one of GKE's single-cluster classes."));
    }

    public static Stream<NotExamined> of(Cluster cluster, HttpRoute route) {
        String name = "HTTPRoute " + route.ref();
        if (route.parents().stream()
                .map(parent -> Routes.admission(cluster, route, parent))
                .anyMatch(admission -> admission.serves() || admission.rejects())) {
            return route.rules().stream()
                    .flatMap(rule -> rule.others().stream())
                    .distinct()
                    .map(other -> new NotExamined(other, "Only a backend that is a Service is supported."));
        }
        return Stream.of(new NotExamined(
                name,
                route.parents().stream()
                        .findFirst()
                        .map(parent -> why(cluster, parent))
                        .orElse("It names no Gateway.")));
    }

    private static String why(Cluster cluster, HttpRoute.Parent parent) {
        Gateway gateway = cluster.get(Gateway.class, parent.gateway());
        if (gateway == null) {
            return parent.controller().isEmpty()
                    ? "Gateway " + parent.gateway() + " does not exist, or is in a namespace that was not read."
                    : "Gateway " + parent.gateway() + " belongs to " + parent.controller() + ".";
        }
        return gateway.gke()
                ? "Gateway " + gateway.ref() + " is a multi-cluster one, which is not supported."
                : "Gateway %s has class %s, which is not GKE's.".formatted(gateway.ref(), gateway.className());
    }

    /** {@code asked} are the Gateways that some HTTPRoute names. */
    public static Stream<NotExamined> of(Gateway gateway, Set<Ref> asked) {
        return gateway.gke() && !asked.contains(gateway.ref())
                ? Stream.of(new NotExamined(
                        "Gateway " + gateway.ref(),
                        "No HTTPRoute in view names it, and other kinds of route are not supported."))
                : Stream.empty();
    }

    public static Stream<NotExamined> of(Cluster cluster, Service service) {
        return service.exposesNegs() && Frontends.of(cluster, service.ref()).isEmpty()
                ? Stream.of(new NotExamined(
                        "Service " + service.ref(),
                        "No GKE Ingress or Gateway in view uses its NEG. Standalone NEGs are not supported."))
                : Stream.empty();
    }
}
