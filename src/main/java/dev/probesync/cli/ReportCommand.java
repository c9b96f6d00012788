package dev.probesync.cli;

import dev.probesync.model.Ref;
import dev.probesync.model.Results;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Pass;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Show every backend, its state, and the writes that repair would make. Writes nothing.",
        footer = {
            "",
            "Examples:",
            "  probesync report",
            "  probesync report -n shop -o json",
            "  helm template ./chart | probesync report -f -",
            "  probesync report -f k8s/ -o sarif --fail-on blocked > probesync.sarif"
        })
final class ReportCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "NS/SERVICE", description = "Only these Services.")
    List<Ref> services = new ArrayList<>();

    @Mixin
    FileOptions inputs = new FileOptions();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json, yaml or sarif.")
    Format format = Format.TABLE;

    @Option(
            names = "--fail-on",
            paramLabel = "STATE",
            description =
                    "drifted (default): exit 1 for Drifted, Pending or Blocked. blocked: only for Blocked. caution: for cautions too.")
    FailOn failOn = FailOn.DRIFTED;

    @Mixin
    Options options = new Options();

    ReportCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Observer observer =
                Wiring.read(options, console, inputs.files, services, options.settings(Settings.Task.SYNC, false, ""));
        Results results = Pass.report(
                observer, !inputs.files.isEmpty(), inputs.files.isEmpty() ? Wiring.workers() : Runnable::run);
        console.out().print(format.render(results, Map.of(), console.style()));
        return failOn.exitCode(results);
    }
}
