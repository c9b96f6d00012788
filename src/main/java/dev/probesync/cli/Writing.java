package dev.probesync.cli;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Results;
import dev.probesync.model.State;
import dev.probesync.model.Step;
import dev.probesync.plan.Settings;
import dev.probesync.report.Data;
import dev.probesync.report.Table;
import dev.probesync.sync.Budget;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Outcome;
import dev.probesync.sync.Repair;
import dev.probesync.sync.Syncer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import picocli.CommandLine.Option;

/** What {@code repair} and {@code undo} share: their options, their progress, and how they end. */
final class Writing {
    @Option(names = "--timeout", paramLabel = "TIME", description = "How long to wait for the result. Default: 5m.")
    Duration timeout = Duration.ofMinutes(5);

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json or yaml.")
    Format format = Format.TABLE;

    private final Map<String, Reason> shown = new ConcurrentHashMap<>();

    int run(Console console, Options options, List<Ref> services, Settings settings, int mostChanges) {
        Wiring wiring = new Wiring(options, console, options.scope(services), Calls.UNCOUNTED);
        Observer observer = wiring.load(settings);
        Wiring.requireBackends(observer);
        Syncer syncer = new Syncer(
                observer, wiring.writes(() -> true, (write, succeeded) -> {}), new Budget(mostChanges), false);
        List<Outcome> outcomes = new Repair(
                        observer,
                        syncer,
                        Wiring.workers(),
                        Wiring.THREADS,
                        timeout,
                        outcome -> progress(console, outcome))
                .run();

        boolean undo = settings.task() == Settings.Task.UNDO;
        Results results = new Results(
                outcomes.stream()
                        .flatMap(outcome -> outcome.findings().stream())
                        .toList(),
                undo ? List.of() : observer.lints(),
                false);
        List<Step> steps =
                outcomes.stream().flatMap(outcome -> outcome.done().stream()).toList();
        List<Failure> failures =
                outcomes.stream().map(Outcome::failure).filter(Objects::nonNull).toList();
        // A missing permission is one line, not a table of backends that all say the same.
        if (!steps.isEmpty()
                || format != Format.TABLE
                || failures.stream().noneMatch(failure -> failure.kind() == Failure.Kind.SETUP)) {
            console.out()
                    .print(format.render(
                            results,
                            Map.of(
                                    "changes",
                                    steps.stream()
                                            .map(step -> Data.change(step.finding(), step.due(), step.goal()))
                                            .toList()),
                            console.style()));
            if (format == Format.TABLE) {
                console.out()
                        .print(Table.changes(
                                steps.stream()
                                        .map(step -> step.finding().label() + "  " + step.describe())
                                        .toList(),
                                console.style()));
            }
            console.out().flush();
        }
        failures.stream().map(Failure::getMessage).distinct().forEach(console::error);
        results.findings().stream()
                .filter(f -> f.state() == State.PENDING && f.recheck() != null && shown.containsKey(key(f)))
                .forEach(
                        finding -> console.error(
                                finding.label()
                                        + (Repair.outlasts(finding)
                                                ? ": the change is live, but a failure would take %d minutes to show, so that is not waited out. The daemon, or the next repair, restores the old check if need be."
                                                        .formatted(requireNonNull(finding.facts()
                                                                        .current())
                                                                .timings()
                                                                .toFail()
                                                                .toMinutes())
                                                : ": still " + finding.reason()
                                                        + ". Run repair again, with a longer --timeout if need be, to see it through.")));
        if (!failures.isEmpty()) {
            return Main.ERROR;
        }
        boolean nothingUndone =
                undo && results.findings().stream().allMatch(finding -> finding.reason() == Reason.NOTHING_TO_UNDO);
        return nothingUndone
                ? Main.ATTENTION
                : ReportCommand.exitCode(results, finding -> !finding.state().settled() && !Repair.outlasts(finding));
    }

    private void progress(Console console, Outcome outcome) {
        outcome.done().forEach(step -> console.err().println(step.finding().label() + ": " + step.describe()));
        for (Finding finding : outcome.findings()) {
            if (finding.state() == State.PENDING
                    && finding.recheck() != null
                    && shown.put(key(finding), finding.reason()) != finding.reason()) {
                console.err()
                        .println(finding.label() + ": " + finding.diagnosis().cause());
            }
        }
    }

    private static String key(Finding finding) {
        return finding.label()
                + (finding.backend() == null ? "" : finding.backend().balancer());
    }
}
