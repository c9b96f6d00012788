package dev.probesync.cli;

import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.plan.observe.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Fix the checks that have drifted, once, and wait for the result.",
        footer = {
            "",
            "Examples:",
            "  probesync repair --only-failing",
            "  probesync repair monitoring/grafana",
            "  probesync repair -n shop --mode backendconfig --timeout 30m"
        })
final class RepairCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "NS/SERVICE", description = "Only these Services. Default: all.")
    List<Ref> services = new ArrayList<>();

    @Option(
            names = "--force",
            description =
                    "For named Services: write despite a rollout, a hold, or pods that cannot be asked. Never writes a check that every pod fails.")
    boolean force;

    @Mixin
    WriteCommand writing = new WriteCommand();

    @Mixin
    ChangeBudgetOptions pace = new ChangeBudgetOptions();

    @Mixin
    Options options = new Options();

    RepairCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        if (force && services.isEmpty()) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "--force works on named Services only, as in: probesync repair --force NS/SERVICE");
        }
        return writing.run(
                console,
                options,
                services,
                options.settings(Settings.Task.SYNC, force, Wiring.IDENTITY).withSurge(pace.surge),
                pace.mostChanges);
    }
}
