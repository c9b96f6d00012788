package dev.probesync.cli;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Ref;
import dev.probesync.model.Results;
import dev.probesync.plan.observe.Settings;
import dev.probesync.report.Explanation;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Pass;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Show one Service in depth, from the Ingress to the pods' answers, with the fix. Writes nothing.",
        footer = {"", "Examples:", "  probesync explain monitoring/grafana", "  probesync explain default/web -f k8s/"})
final class ExplainCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(arity = "1", index = "0", paramLabel = "NS/SERVICE", description = "The Service.")
    @Nullable
    Ref service;

    @Mixin
    FileOptions inputs = new FileOptions();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json or yaml.")
    Format format = Format.TABLE;

    @Mixin
    Options options = new Options();

    ExplainCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Observer observer = Wiring.read(
                options,
                console,
                inputs.files,
                List.of(requireNonNull(service)),
                options.settings(Settings.Task.EXPLAIN, false, ""));
        Results results = Pass.report(observer, !inputs.files.isEmpty(), Runnable::run);
        console.out()
                .print(
                        format == Format.TABLE
                                ? Explanation.of(results, console.style())
                                : format.render(results, Map.of(), console.style()));
        return ReportCommand.exitCode(results, finding -> !finding.state().settled());
    }
}
