package dev.probesync.report;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Container;
import dev.probesync.model.Finding;
import dev.probesync.model.Health;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Link;
import dev.probesync.model.Ownership;
import dev.probesync.model.Pod;
import dev.probesync.model.Probe;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Protocol;
import dev.probesync.model.Reason;
import dev.probesync.model.Resource;
import dev.probesync.model.Results;
import dev.probesync.model.Service;
import dev.probesync.model.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws the chain from a visitor to a pod's answer, marks the link that is broken, and ends with the fix. */
public final class Explanation {
    private static final int LABEL = 19;
    private static final int MOST_PODS = 12;

    private final Finding finding;
    private final Style style;
    private final StringBuilder out = new StringBuilder();

    private Explanation(Finding finding, Style style) {
        this.finding = finding;
        this.style = style;
    }

    /** {@code steps} tell how a URL leads to the backends. */
    public static String of(List<String> steps, Results results, Style style) {
        Stream<String> lints = results.lints().stream()
                .map(lint -> style.wrap(
                        "",
                        "",
                        "Ingress %s: %s: %s"
                                .formatted(
                                        lint.ingress().ref(),
                                        lint.diagnosis().reason(),
                                        lint.diagnosis().message())));
        // The most urgent comes last, where a terminal leaves it in view.
        Stream<String> chains = results.findings().reversed().stream()
                .map(finding -> new Explanation(finding, style).draw(results.fromFiles()));
        String way = steps.stream().map(step -> style.wrap("", "", step)).collect(Collectors.joining());
        return Stream.of(
                        Stream.of(way),
                        lints,
                        chains,
                        Stream.of(Notes.notExamined(results, style).stripLeading()))
                .flatMap(parts -> parts)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    private String draw(boolean files) {
        String state = finding.state() + " (" + finding.reason()
                + (finding.accepts(finding.diagnosis()) ? ", accepted)" : ")");
        String label = style.wrap("", "", finding.label()).stripTrailing();
        out.append(style.bold(label))
                .append(label.length() + state.length() + 2 > style.width() ? "\n" : "  ")
                .append(style.of(finding.state(), state))
                .append('\n');
        if (finding.source() != null) {
            out.append(style.wrap("", "", finding.source().toString()));
        }
        out.append('\n');
        Backend backend = finding.backend();
        link(
                Link.FRONTEND,
                finding.frontends().stream().anyMatch(HttpRoute.class::isInstance) ? "HTTPRoute" : "Ingress",
                List.of(finding.frontends().stream().map(Resource::name).collect(Collectors.joining(", "))
                        + (backend == null
                                ? ""
                                : " ("
                                        + switch (backend.balancer()) {
                                            case GLOBAL -> "global external";
                                            case INTERNAL -> "internal";
                                            case REGIONAL -> "regional external";
                                            case GATEWAY -> "GKE Gateway";
                                        }
                                        + ")")));
        if (backend == null) {
            link(
                    Link.SERVICE,
                    "Service port",
                    List.of(finding.reason().link() == Link.FRONTEND ? "not reached" : "none"));
        } else {
            chain(backend, files);
        }
        Finding.Facts facts = finding.facts();
        if (!files) {
            pods(facts.current());
        }
        if (facts.desired() != null && !facts.desired().equals(facts.current())) {
            answers(facts.desired(), facts.toDesired());
        }
        list("History:", facts.detail().changes());
        boolean fine = finding.state().settled() && finding.reason() != Reason.NO_PODS;
        if (fine && (files || facts.health() == Health.HEALTHY)) {
            list(
                    "If requests fail with 502 all the same, these are known causes:",
                    facts.detail().risks());
            list(
                    "With logging on for the backend service, this query of Cloud Logging finds them:",
                    Stream.of(facts.detail().logQuery())
                            .filter(query -> !query.isEmpty())
                            .toList());
        }
        out.append('\n');
        if (!finding.cautions().contains(finding.diagnosis())) {
            String fix = finding.diagnosis().fix();
            out.append(style.wrap("", "", finding.diagnosis().cause()))
                    .append(Notes.fix(
                            !fix.isEmpty()
                                    ? fix
                                    : finding.state() == State.PENDING
                                            ? "Wait."
                                            : finding.state().settled()
                                                            && finding.cautions()
                                                                    .isEmpty()
                                                    ? "None is needed."
                                                    : "",
                            style,
                            ""));
        }
        return out.append(Notes.cautions(finding, style, "")).toString();
    }

    private void list(String heading, List<String> items) {
        if (!items.isEmpty()) {
            out.append('\n').append(style.wrap("", "", heading));
            items.forEach(item -> out.append(style.wrap("  ", "    ", item)));
        }
    }

    private void pods(@Nullable Check check) {
        List<PodRow> all = PodRow.of(finding);
        if (check == null || all.isEmpty()) {
            return;
        }
        List<PodRow> rows = all.subList(0, Math.min(all.size(), MOST_PODS));
        int name = rows.stream().mapToInt(row -> row.name().length()).reduce(3, Math::max) + 2;
        int address = rows.stream().mapToInt(row -> row.address().length()).reduce(8, Math::max) + 2;
        out.append('\n')
                .append(style.wrap("", "  ", "Under the current check, %s:".formatted(check)))
                .append(style.bold("    " + Style.pad("POD", name) + Style.pad("ENDPOINT", address)
                        + Style.pad("HEALTH", 11) + "ANSWER"))
                .append('\n');
        for (PodRow row : rows) {
            boolean bad = row.health() == Health.UNHEALTHY || (!row.passed() && row.health() != Health.HEALTHY);
            String health =
                    row.health() == Health.UNKNOWN ? "-" : row.health().name().toLowerCase(Locale.ROOT);
            out.append(style.wrap(
                    "  " + (bad ? style.bad("✗") : style.of(State.IN_SYNC, "✓")) + " ",
                    "      ",
                    Style.pad(row.name(), name)
                            + Style.pad(row.address(), address)
                            + Style.pad(health, 11)
                            + row.answer()));
        }
        if (all.size() > rows.size()) {
            out.append("    and ").append(all.size() - rows.size()).append(" more, which -o json lists\n");
        }
    }

    private void chain(Backend backend, boolean files) {
        Finding.Facts facts = finding.facts();
        Service.Port port = backend.port();
        link(
                Link.SERVICE,
                "Service port",
                List.of("%d → %s, %s, %s"
                        .formatted(
                                port.number(),
                                port.target(),
                                backend.protocol(),
                                backend.neg()
                                        ? "NEG"
                                        : "instance groups"
                                                + (port.nodePort() == null ? "" : " on nodePort " + port.nodePort()))));
        Map<String, List<Pod>> revisions = backend.pods().stream()
                .collect(Collectors.groupingBy(Pod::revision, LinkedHashMap::new, Collectors.toList()));
        link(
                Link.PODS,
                "Pods",
                revisions.values().stream()
                        .map(pods -> pods.getFirst().revisionName()
                                + (files
                                        ? ""
                                        : ": %d of %d with containers ready"
                                                .formatted(
                                                        pods.stream()
                                                                .filter(Pod::containersReady)
                                                                .count(),
                                                        pods.size())))
                        .toList());
        Container serving = facts.container();
        link(
                Link.PROBE,
                "Probe",
                serving == null
                        ? List.of()
                        : revisions.values().stream()
                                .map(pods -> pods.getFirst())
                                .flatMap(pod -> pod.containers().stream()
                                        .filter(c -> c.name().equals(serving.name()))
                                        .map(c -> probe(c) + (revisions.size() > 1 ? " in " + pod.revisionName() : "")))
                                .toList());
        Resource config = facts.config();
        link(
                Link.CONFIG,
                backend.gateway() ? "HealthCheckPolicy" : "BackendConfig",
                config == null ? List.of() : List.of(config(config)));
        BackendService service = backend.backendService();
        if (!files) {
            link(
                    Link.BACKEND_SERVICE,
                    "Backend service",
                    service == null
                            ? List.of()
                            : List.of(
                                    service.id().toString(),
                                    finding.count()
                                            .map(count ->
                                                    count + (backend.neg() ? " endpoints" : " nodes") + " healthy")
                                            .orElse("was not asked")));
        }
        Check current = facts.current();
        link(
                Link.CHECK,
                "Health check",
                current == null
                        ? List.of()
                        : List.of(
                                (current.type() == Protocol.HTTP ? "HTTP " : "")
                                        + current
                                        + (current.port() == null ? " on the serving port" : ""),
                                current.timings().toString()));
        if (!files || !facts.detail().reach().isEmpty()) {
            link(
                    Link.FIREWALL,
                    "Firewall",
                    List.of(
                            facts.detail().reach().isEmpty()
                                    ? "not looked at"
                                    : facts.detail().reach()));
        }
    }

    private static String probe(Container container) {
        Probe probe = container.readiness();
        return "container " + container.name() + ": "
                + (probe == null
                        ? "none"
                        : probe
                                + (probe.host() == null ? "" : " (Host " + probe.host() + ")")
                                + (probe.rewritten() ? ", before Istio rewrote it" : ""));
    }

    private static String config(Resource config) {
        Ownership owner = config instanceof BackendConfig c ? c.ownership() : ((HealthCheckPolicy) config).ownership();
        CheckSpec spec = config instanceof BackendConfig c ? c.check() : ((HealthCheckPolicy) config).check();
        String fields = spec.configFields().entrySet().stream()
                .map(e -> e.getKey() + " " + e.getValue())
                .collect(Collectors.joining(", "));
        return "%s (%s): %s"
                .formatted(
                        config.name(),
                        owner == Ownership.USER ? "yours" : owner.name().toLowerCase(Locale.ROOT),
                        fields.isEmpty() ? "sets no health check" : fields);
    }

    private void link(Link link, String label, List<String> lines) {
        boolean marked = link == finding.reason().link() && finding.state() != State.IN_SYNC;
        String mark = !marked
                ? (link == Link.FRONTEND ? "  " : "→ ")
                : finding.state() == State.SKIPPED ? "- " : finding.state() == State.PENDING ? "… " : "✗ ";
        String head = Style.pad(mark + label, LABEL + 2);
        String indent = " ".repeat(LABEL + 4);
        String first = "  " + (marked ? style.of(finding.state(), head) : head);
        for (String line : lines.isEmpty() ? List.of("none") : lines) {
            out.append(style.wrap(first, indent, line));
            first = indent;
        }
    }

    private void answers(Check check, ProbeResults answers) {
        String heading = (answers.all().isEmpty()
                        ? "The desired check is %s (no pod was asked)."
                        : "To the desired check, %s:")
                .formatted(check);
        out.append('\n').append(style.wrap("", "  ", heading));
        answers.all().stream()
                .collect(Collectors.groupingBy(
                        a -> a.pod().revisionName() + ": " + a.outcome() + a.detail(),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .limit(MOST_PODS)
                .forEach(same -> {
                    ProbeResult answer = same.getFirst();
                    String mark =
                            answer.passed() ? style.of(State.IN_SYNC, "✓") : answer.failed() ? style.bad("✗") : "?";
                    out.append(style.wrap(
                            "  " + mark + " ",
                            "    ",
                            "pods of %s (%d) %s".formatted(answer.pod().revisionName(), same.size(), answer.detail())));
                });
    }
}
