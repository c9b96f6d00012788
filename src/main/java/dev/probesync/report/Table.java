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
            return results.notExamined().isEmpty()
                    ? "No Service is behind a GKE Ingress or Gateway here.\n"
                    : "No backend was examined.\n" + Notes.notExamined(results, style);
        }
        table.out
                .append(style.bold(Style.pad("STATE", INDENT.length())
                        + Style.pad("BACKEND", table.nameWidth + 2)
                        + (table.files ? "CHECK THAT GKE WOULD CREATE" : Style.pad("HEALTH", 11) + "CHECK")))
                .append('\n');
        results.findings().stream().filter(Finding::down).forEach(table::finding);
        for (State state : State.values()) {
            results.findings().stream()
                    .filter(f -> f.state() == state && !f.down())
                    .forEach(table::finding);
            if (state == State.BLOCKED) {
                results.lints().forEach(table::lint);
            }
        }
        return table.out.toString().stripTrailing() + "\n\n" + style.wrap("", "", summary(results))
                + Notes.notExamined(results, style);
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
                && !finding.cautions().contains(finding.diagnosis())
                && ((files && (!pinned(facts) || desired != null))
                        || finding.reason() == Reason.PORT_NOT_FOLLOWED
                        || finding.reason() == Reason.PROBE_REJECTED);
        boolean told = advised || !finding.state().settled() || facts.blind();
        String health = finding.count()
                .map(Object::toString)
                .orElse(
                        facts.health() == Health.UNKNOWN
                                ? "-"
                                : facts.health().name().toLowerCase(Locale.ROOT));
        row(
                finding.state(),
                name(finding),
                health,
                finding.down(),
                check + (!told && finding.state() == State.SKIPPED ? "  (" + finding.reason() + ")" : ""));
        if (told || !finding.cautions().isEmpty()) {
            source(finding.source());
            if (told) {
                details(Notes.reason(finding, finding.diagnosis()), finding.diagnosis(), finding.writes());
            }
            out.append(Notes.cautions(finding, style, INDENT)).append('\n');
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
        row(State.BLOCKED, name(lint), "-", false, "");
        source(lint.ingress().meta().source());
        details(lint.diagnosis().reason().toString(), lint.diagnosis(), List.of());
        out.append('\n');
    }

    private void row(State state, String name, String health, boolean down, String check) {
        String head = style.of(state, Style.pad(state.toString(), INDENT.length()));
        String healthCell = files ? "" : down ? style.bad(Style.pad(health, 11)) : Style.pad(health, 11);
        boolean fits = name.length() <= nameWidth;
        if (!fits) {
            out.append(style.wrap(head, INDENT, name));
        }
        out.append(style.wrap(
                (fits ? head : INDENT) + Style.pad(fits ? name : "", nameWidth + 2) + healthCell,
                INDENT + " ".repeat(nameWidth + (files ? 2 : 13)),
                check));
    }

    private void source(@Nullable Source source) {
        if (source != null) {
            out.append(style.wrap(INDENT, INDENT, source.toString()));
        }
    }

    private void details(String reason, Diagnosis diagnosis, List<Write> writes) {
        String kinds = writes.isEmpty() || files || diagnosis.fix().isEmpty()
                ? ""
                : writes.stream().map(Write::kind).collect(Collectors.joining(", ", " [", "]"));
        out.append(style.wrap(INDENT, INDENT, reason + ": " + diagnosis.cause()))
                .append(Notes.fix(diagnosis.fix() + kinds, style, INDENT));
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
        long down = results.findings().stream().filter(Finding::down).count();
        int cautions = results.findings().stream()
                .mapToInt(finding -> finding.cautions().size())
                .sum();
        return Text.count(results.findings().size(), "backend") + (states.isEmpty() ? "" : ": " + states) + "."
                + (down == 0
                        ? ""
                        : " " + down + (results.fromFiles() ? " would be" : down == 1 ? " is" : " are") + " down.")
                + (cautions == 0 ? "" : " " + Text.count(cautions, "caution") + ".")
                + (results.lints().isEmpty()
                        ? ""
                        : " " + Text.count(results.lints().size(), "Ingress problem") + ".")
                + (results.fromFiles() ? " Unverified: no pod was asked." : "");
    }
}
