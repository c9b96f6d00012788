package dev.probesync.report;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.Balancer;
import dev.probesync.model.Check;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.Health;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Lint;
import dev.probesync.model.Reason;
import dev.probesync.model.Results;
import dev.probesync.model.Source;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.model.Write;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The report for a person: a row for each backend, problems first, each with its cause and fix beneath it. */
public final class Table {
    private static final String INDENT = " ".repeat(9);
    /** The room that state, health and check need. A name too long for the rest gets a line of its own. */
    private static final int OTHER_COLUMNS = 56;

    private static final int SHORT_NAME = 20;

    private final Style style;
    private final boolean files;
    private final int nameWidth;
    private final StringBuilder out = new StringBuilder();

    private Table(Results results, Style style) {
        this.style = style;
        files = results.fromFiles();
        nameWidth = Stream.concat(
                        results.findings().stream().map(Table::name),
                        results.lints().stream().map(Table::name))
                .mapToInt(String::length)
                .filter(n -> n <= Math.max(SHORT_NAME, style.width() - OTHER_COLUMNS))
                .reduce("BACKEND".length(), Math::max);
    }

    public static String of(Results results, Style style) {
        Table table = new Table(results, style);
        if (results.findings().isEmpty() && results.lints().isEmpty()) {
            return "No Service is behind a GKE Ingress or Gateway here.\n";
        }
        table.out
                .append(style.bold(Style.pad("STATE", INDENT.length())
                        + Style.pad("BACKEND", table.nameWidth + 2)
                        + (table.files ? "CHECK THAT GKE WOULD CREATE" : Style.pad("HEALTH", 11) + "CHECK")))
                .append('\n');
        for (State state : State.values()) {
            results.findings().stream().filter(f -> f.state() == state).forEach(table::finding);
            if (state == State.BLOCKED) {
                results.lints().forEach(table::lint);
            }
        }
        return table.out.toString().stripTrailing() + "\n\n" + style.wrap("", "", summary(results));
    }

    private void finding(Finding finding) {
        Finding.Facts facts = finding.facts();
        Check current = facts.current();
        Check desired = facts.desired();
        String check = current == null
                ? "none"
                : desired == null || desired.equals(current) || finding.state().settled()
                        ? current.toString()
                        : current.changeTo(desired);
        // Where a backend is skipped and the user may want otherwise, the advice is worth its lines.
        boolean advised = !finding.diagnosis().fix().isEmpty()
                && ((files && (!pinned(facts) || desired != null))
                        || finding.reason() == Reason.PORT_NOT_FOLLOWED
                        || finding.reason() == Reason.PROBE_REJECTED);
        boolean quiet = finding.state().settled() && !facts.blind();
        row(
                finding.state(),
                name(finding),
                facts.health(),
                check + (quiet && !advised && finding.state() == State.SKIPPED ? "  (" + finding.reason() + ")" : ""));
        if (!quiet || advised) {
            details(finding.diagnosis(), finding.source(), finding.writes());
        }
    }

    /** Whoever has said in a BackendConfig or policy what to check needs no advice on probes. */
    private static boolean pinned(Finding.Facts facts) {
        CheckSpec spec = facts.config() instanceof BackendConfig config
                ? config.check()
                : facts.config() instanceof HealthCheckPolicy policy ? policy.check() : CheckSpec.NONE;
        return spec.path() != null || spec.port() != null || spec.type() != null;
    }

    private void lint(Lint lint) {
        row(State.BLOCKED, name(lint), Health.UNKNOWN, "");
        details(lint.diagnosis(), lint.ingress().meta().source(), List.of());
    }

    private void row(State state, String name, Health health, String check) {
        String head = style.of(state, Style.pad(state.toString(), INDENT.length()));
        String word = Style.pad(health == Health.UNKNOWN ? "-" : health.name().toLowerCase(Locale.ROOT), 11);
        String healthCell = files ? "" : health == Health.UNHEALTHY ? style.bad(word) : word;
        boolean fits = name.length() <= nameWidth;
        if (!fits) {
            out.append(style.wrap(head, INDENT, name));
        }
        out.append(style.wrap(
                (fits ? head : INDENT) + Style.pad(fits ? name : "", nameWidth + 2) + healthCell,
                INDENT + " ".repeat(nameWidth + (files ? 2 : 13)),
                check));
    }

    private void details(Diagnosis diagnosis, @Nullable Source source, List<Write> writes) {
        if (source != null) {
            out.append(style.wrap(INDENT, INDENT, source.toString()));
        }
        out.append(style.wrap(INDENT, INDENT, diagnosis.reason() + ": " + diagnosis.cause()));
        if (!diagnosis.fix().isEmpty()) {
            String kinds = writes.isEmpty() || files
                    ? ""
                    : writes.stream().map(Write::kind).collect(Collectors.joining(", ", " [", "]"));
            out.append(style.wrap(INDENT + style.bold("Fix: "), INDENT + "     ", diagnosis.fix() + kinds));
        }
        out.append('\n');
    }

    private static String name(Finding finding) {
        Balancer balancer =
                finding.backend() == null ? Balancer.GLOBAL : finding.backend().balancer();
        return finding.label()
                + (balancer == Balancer.GLOBAL ? "" : " (" + balancer.name().toLowerCase(Locale.ROOT) + ")");
    }

    private static String name(Lint lint) {
        return Text.plain("Ingress " + lint.ingress().ref());
    }

    private static String summary(Results results) {
        String states = Arrays.stream(State.values())
                .filter(state -> results.count(state) > 0)
                .map(state -> results.count(state) + " "
                        + (state == State.IN_SYNC ? "in sync" : state.toString().toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining(", "));
        return Text.count(results.findings().size(), "backend") + (states.isEmpty() ? "" : ": " + states) + "."
                + (results.lints().isEmpty()
                        ? ""
                        : " " + Text.count(results.lints().size(), "Ingress problem") + ".")
                + (results.fromFiles() ? " Unverified: no pod was asked." : "");
    }
}
