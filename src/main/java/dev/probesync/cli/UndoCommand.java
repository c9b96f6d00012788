package dev.probesync.cli;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Ref;
import dev.probesync.plan.observe.Settings;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Restore the check that probesync replaced, and hold it until the probe changes.",
        footer = {
            "",
            "Examples:",
            "  probesync undo monitoring/grafana",
            "  probesync undo monitoring/grafana --force   # although the old check fails"
        })
final class UndoCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(arity = "1", index = "0", paramLabel = "NS/SERVICE", description = "The Service.")
    @Nullable
    Ref service;

    @Option(names = "--force", description = "Restore it even if the pods are seen to fail it.")
    boolean force;

    @Mixin
    WriteCommand writing = new WriteCommand();

    @Mixin
    Options options = new Options();

    UndoCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        return writing.run(
                console,
                options,
                List.of(requireNonNull(service)),
                options.settings(Settings.Task.UNDO, force, Wiring.IDENTITY),
                Integer.MAX_VALUE);
    }
}
