package dev.probesync.cli;

import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.plan.observe.Settings;
import dev.probesync.report.Explanation;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Pass;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
        description =
                "Follow a URL or a Service from the Ingress or Gateway to each pod's answer, with the cause and the fix. Writes nothing.",
        footer = {
            "",
            "Examples:",
            "  probesync explain https://shop.example/cart",
            "  probesync explain monitoring/grafana",
            "  probesync explain ingress/edge -n shop",
            "  probesync explain default/web -f k8s/"
        })
final class ExplainCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(
            arity = "1",
            index = "0",
            paramLabel = "WHAT",
            description = "A URL, NS/SERVICE, ingress/NAME or httproute/NAME.")
    String what = "";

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
        Settings settings = options.settings(Settings.Task.EXPLAIN, false, "");
        boolean files = !inputs.files.isEmpty();
        Optional<Entrance> entrance = Entrance.parse(what);
        List<Ref> services = entrance.isPresent() ? List.of() : List.of(service());
        Observer observer = Wiring.read(options, console, inputs.files, services, settings);
        Entrance.Way way = entrance.map(start -> start.follow(observer, files))
                .orElseGet(() -> new Entrance.Way(List.of(), Pass.report(observer, files, Runnable::run), true));
        console.out()
                .print(
                        format == Format.TABLE
                                ? Explanation.of(way.steps(), way.results(), console.style())
                                : format.render(
                                        way.results(),
                                        entrance.isPresent() ? Map.of("route", way.steps()) : Map.of(),
                                        console.style()));
        return Math.max(way.served() ? Main.FINE : Main.ATTENTION, FailOn.DRIFTED.exitCode(way.results()));
    }

    private Ref service() {
        try {
            return Values.service(what);
        } catch (TypeConversionException e) {
            throw new Failure(
                    Failure.Kind.SETUP, e.getMessage() + ", and is no URL, which starts with https:// or http://.", e);
        }
    }
}
