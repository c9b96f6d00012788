package dev.probesync.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Everything that one pass found, problems first. */
public record Results(List<Finding> findings, List<Lint> lints, List<NotExamined> notExamined, boolean fromFiles) {
    public Results {
        findings = findings.stream().sorted(Finding.PROBLEMS_FIRST).toList();
    }

    /** An Ingress or HTTPRoute, with its backends rolled up. */
    public record Frontend(Resource resource, Condition ready, List<Lint> lints) {}

    public long count(State state) {
        return findings.stream().filter(f -> f.state() == state).count();
    }

    public List<Frontend> frontends() {
        Map<String, Resource> resources = new TreeMap<>();
        Map<String, List<Condition>> parts = new HashMap<>();
        BiConsumer<Resource, Condition> add = (resource, condition) -> {
            resources.putIfAbsent(key(resource), resource);
            parts.computeIfAbsent(key(resource), k -> new ArrayList<>()).add(condition);
        };
        for (Finding finding : findings) {
            List<Condition> conditions =
                    fromFiles ? List.of(finding.synced()) : List.of(finding.synced(), finding.healthy());
            finding.frontends().forEach(frontend -> conditions.forEach(c -> add.accept(frontend, c)));
        }
        for (Lint lint : lints) {
            Diagnosis d = lint.diagnosis();
            add.accept(
                    lint.ingress(),
                    new Condition("Synced", Condition.Status.FALSE, d.reason().toString(), d.message(), null));
        }
        Map<String, List<Lint>> own = lints.stream().collect(Collectors.groupingBy(lint -> key(lint.ingress())));
        return resources.entrySet().stream()
                .map(e -> new Frontend(
                        e.getValue(),
                        Condition.rollUp("Ready", parts.getOrDefault(e.getKey(), List.of()).stream()),
                        own.getOrDefault(e.getKey(), List.of())))
                .toList();
    }

    private static String key(Resource frontend) {
        return frontend.ref().namespace() + " " + Finding.label(frontend);
    }
}
