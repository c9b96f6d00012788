package dev.probesync.plan.lint;

import dev.probesync.model.Balancer;
import dev.probesync.model.Cluster;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.FrontendConfig;
import dev.probesync.model.Ingress;
import dev.probesync.model.Lint;
import dev.probesync.model.Names;
import dev.probesync.model.Reason;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Mistakes in an Ingress itself. */
public final class IngressLints {
    private IngressLints() {}

    public static List<Lint> of(Cluster cluster, Ingress ingress, boolean files) {
        if (ingress.balancer() == null) {
            return List.of();
        }
        List<Diagnosis> found = new ArrayList<>();
        Set<String> hosts = new HashSet<>();
        for (Ingress.Rule rule : ingress.rules()) {
            String which = rule.host().isEmpty() ? "without a host" : "for host " + rule.host();
            if (!rule.http()) {
                found.add(new Diagnosis(
                        Reason.RULE_WITHOUT_HTTP,
                        "The rule " + which + " has no http block, so GKE skips it.",
                        "Give it one. Often a stray dash before http: has split one rule in two."));
            } else if (!hosts.add(rule.host())) {
                found.add(new Diagnosis(
                        Reason.HOST_REPEATED,
                        "There is more than one rule " + which + ", and GKE keeps only the last.",
                        "Merge their paths into one rule."));
            }
        }
        String config = ingress.annotations().get(Names.FRONTEND_CONFIG);
        if (config != null && ingress.balancer() == Balancer.INTERNAL) {
            found.add(new Diagnosis(
                    Reason.FRONTEND_CONFIG_ON_INTERNAL,
                    "An internal Ingress cannot use a FrontendConfig.",
                    "Remove the annotation " + Names.FRONTEND_CONFIG + "."));
        } else if (config != null
                && !files
                && cluster.get(FrontendConfig.class, ingress.ref().sibling(config)) == null) {
            found.add(new Diagnosis(
                    Reason.FRONTEND_CONFIG_MISSING,
                    "The Ingress names FrontendConfig " + config
                            + ", which does not exist, so its redirect and SSL policy do not apply.",
                    "Create it in namespace %s, or correct the annotation %s."
                            .formatted(ingress.ref().namespace(), Names.FRONTEND_CONFIG)));
        }
        return found.stream()
                .distinct()
                .map(diagnosis -> new Lint(ingress, diagnosis))
                .toList();
    }

    static Diagnosis misclassed(Ingress ingress) {
        return new Diagnosis(
                Reason.INGRESS_CLASS_IGNORED,
                "GKE will not serve %s: it ignores spec.ingressClassName, and reads only the class annotation."
                        .formatted(Finding.label(ingress)),
                "Replace ingressClassName with the annotation %s: %s."
                        .formatted(Names.INGRESS_CLASS, ingress.className()));
    }
}
