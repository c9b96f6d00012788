package dev.probesync.cli;

import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Lint;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Results;
import dev.probesync.model.State;
import dev.probesync.model.Step;
import dev.probesync.plan.observe.Settings;
import dev.probesync.report.Data;
import dev.probesync.sync.ChangeBudget;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Outcome;
import dev.probesync.sync.Pass;
import dev.probesync.sync.Repair;
import dev.probesync.sync.ServiceReconciler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/** What {@code repair} and {@code undo} share: their options, their progress, and how they end. */
final class WriteCommand {
    /** Within Kubernetes' default grace period of 30 s. */
    private static final Duration GRACE = Duration.ofSeconds(25);

    @Option(names = "--dry-run", description = "Show what would be written, and write nothing.")
    boolean dryRun;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for the result. What is not confirmed by then is taken back. Default: 15m.")
    Duration timeout = Duration.ofMinutes(15);

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json or yaml.")
    Format format = Format.TABLE;

    private final Map<String, Reason> shown = new ConcurrentHashMap<>();

    /** Whoever sets this means to stay away from the cluster. */
    static void refuseManifests(Console console) {
        if (console.variable("PROBESYNC_FILENAME") != null) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "PROBESYNC_FILENAME is set, but this command works on the cluster and never on manifests. Unset it.");
        }
    }

    int run(Console console, Options options, List<Ref> services, Settings settings, int mostChanges) {
        refuseManifests(console);
        Wiring wiring = new Wiring(options, console, options.scope(services), Calls.UNCOUNTED);
        Observer observer = wiring.load(settings);
        Wiring.requireBackends(observer);
        List<Lint> lints = settings.task() == Settings.Task.UNDO ? List.of() : observer.lints();
        if (dryRun) {
            observer.stopWatchingAt(observer.now().plus(timeout));
            int code = finish(
                    console,
                    Pass.each(
                            observer.origin().services(),
                            service -> new Outcome(service, observer.assess(service), List.of(), null),
                            Wiring.workers()),
                    lints,
                    observer.notExamined());
            console.error("This was a dry run, so nothing was written.");
            return code;
        }
        ServiceReconciler reconciler = new ServiceReconciler(
                observer, wiring.writes(() -> true, (write, succeeded) -> {}), new ChangeBudget(mostChanges), false);
        Repair repair = new Repair(
                observer, reconciler, Wiring.workers(), Wiring.THREADS, timeout, outcome -> progress(console, outcome));
        CompletableFuture<Void> finished = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!finished.isDone()) {
                console.error("Stopping. Changes to working backends that are not yet confirmed are taken back.");
                repair.interrupt();
                finished.completeOnTimeout(null, GRACE.toSeconds(), TimeUnit.SECONDS)
                        .join();
            }
        }));
        try {
            return finish(console, repair.run(), lints, observer.notExamined());
        } finally {
            finished.complete(null);
        }
    }

    private int finish(Console console, List<Outcome> outcomes, List<Lint> lints, List<NotExamined> notExamined) {
        Results results = new Results(
                outcomes.stream()
                        .flatMap(outcome -> outcome.findings().stream())
                        .toList(),
                lints,
                notExamined,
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
                    .print((format == Format.TABLE && !steps.isEmpty() ? "\n" : "")
                            + format.render(
                                    results,
                                    Map.of(
                                            "changes",
                                            steps.stream()
                                                    .map(step -> Data.change(
                                                            step.finding(),
                                                            step.due(),
                                                            step.goal().orElse(null)))
                                                    .toList()),
                                    console.style()));
            console.out().flush();
        }
        failures.stream().map(Failure::getMessage).distinct().forEach(console::error);
        results.findings().stream()
                .filter(f -> f.state() == State.PENDING && f.recheck() != null && shown.containsKey(key(f)))
                .forEach(f -> console.error(f.label() + ": still " + f.reason()
                        + ". Run repair again, with a longer --timeout if need be, to see it through."));
        return failures.isEmpty() ? FailOn.DRIFTED.exitCode(results) : Main.ERROR;
    }

    /** A change is a result, and is printed as it is made, unless standard output is for a program. */
    private void progress(Console console, Outcome outcome) {
        outcome.done()
                .forEach(step -> (format == Format.TABLE ? console.out() : console.err())
                        .println(step.finding().label() + ": " + step.describe()));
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
