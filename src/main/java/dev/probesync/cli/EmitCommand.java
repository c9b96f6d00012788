package dev.probesync.cli;

import dev.probesync.kube.Documents;
import dev.probesync.model.Edit;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Ref;
import dev.probesync.model.Text;
import dev.probesync.plan.observe.Settings;
import dev.probesync.report.Encoding;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Pass;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Print the BackendConfig or HealthCheckPolicy and the Service annotation to commit. Writes nothing to the cluster.",
        footer = {
            "",
            "Examples:",
            "  probesync emit monitoring/grafana > grafana-health.yaml",
            "  kustomize build base | probesync emit -f - --out components/health-checks",
            "  probesync emit --gateway -n shop   # the policies that a move to Gateway will need"
        })
final class EmitCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "NS/SERVICE", description = "Only these Services.")
    List<Ref> services = new ArrayList<>();

    @Mixin
    FileOptions inputs = new FileOptions();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Write a kustomize component there, or add to the one that is there.")
    @Nullable
    Path folder;

    @Option(
            names = "--gateway",
            description = "Print the HealthCheckPolicy that each Ingress backend will need behind a Gateway.")
    boolean gateway;

    @Mixin
    Options options = new Options();

    EmitCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        // What is committed goes through review, so it need not be verified; but what is known to fail is withheld.
        Settings settings = new Settings(
                Settings.Task.SYNC,
                Settings.Mode.BACKENDCONFIG,
                options.onlyFailing,
                true,
                false,
                "",
                options.proberDelay,
                false);
        Observer observer = Wiring.read(options, console, inputs.files, services, settings);
        Documents documents = new Documents(observer.origin());
        List<Documents.Document> all = new ArrayList<>();
        for (var edits : Pass.each(
                observer.origin().services(),
                service -> Map.entry(service, observer.edits(service, gateway)),
                inputs.files.isEmpty() ? Wiring.workers() : Runnable::run)) {
            for (Edit edit : edits.getValue()) {
                if (edit instanceof Edit.Note note) {
                    console.error(note.backend() + ": " + note.text());
                }
                Stream.ofNullable(documents.of(edits.getKey(), edit)).forEach(all::add);
            }
        }
        observer.origin().notExamined().stream()
                .filter(NotExamined::fails)
                .forEach(file -> console.error(file.name() + ": " + file.why()));
        if (folder == null) {
            all.forEach(document -> console.out().print("---\n" + Encoding.yaml(document.whole())));
        } else if (!all.isEmpty()) {
            Component.write(folder, all);
            console.err()
                    .println(Text.plain("Wrote " + Text.count(all.size(), "object") + " to " + folder
                            + ". Add that folder to the components of your kustomization."));
        }
        return Main.FINE;
    }
}
