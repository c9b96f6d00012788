package dev.probesync.report;

import dev.probesync.model.Diagnosis;
import dev.probesync.model.Results;
import dev.probesync.model.Source;
import dev.probesync.model.State;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The problems as SARIF 2.1.0, which code hosts show as annotations on a pull request. */
public final class Sarif {
    private record Problem(
            State state,
            String name,
            Diagnosis diagnosis,
            @Nullable Source source) {}

    private Sarif() {}

    public static ObjectNode of(Results results, String version) {
        List<Problem> problems = Stream.concat(
                        results.findings().stream()
                                .filter(f -> !f.state().settled())
                                .map(f -> new Problem(f.state(), f.label(), f.diagnosis(), f.source())),
                        results.lints().stream()
                                .map(l -> new Problem(
                                        State.BLOCKED,
                                        "Ingress " + l.ingress().ref(),
                                        l.diagnosis(),
                                        l.ingress().meta().source())))
                .toList();
        ObjectNode log = JsonNodeFactory.instance
                .objectNode()
                .put("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
                .put("version", "2.1.0");
        ObjectNode run = log.putArray("runs").addObject();
        ObjectNode driver = run.putObject("tool")
                .putObject("driver")
                .put("name", "probesync")
                .put("version", version);
        problems.stream()
                .map(p -> p.diagnosis().reason().toString())
                .distinct()
                .sorted()
                .map(Sarif::rule)
                .forEach(driver.putArray("rules")::add);
        problems.stream().map(Sarif::result).forEach(run.putArray("results")::add);
        return log;
    }

    private static ObjectNode rule(String reason) {
        ObjectNode rule = JsonNodeFactory.instance.objectNode().put("id", reason);
        rule.putObject("shortDescription").put("text", reason.replaceAll("(?<=[a-z])(?=[A-Z])", " "));
        rule.putObject("help").put("text", "See " + reason + " in probesync's docs/troubleshooting.md.");
        return rule;
    }

    private static ObjectNode result(Problem problem) {
        ObjectNode result = JsonNodeFactory.instance
                .objectNode()
                .put("ruleId", problem.diagnosis().reason().toString())
                .put(
                        "level",
                        problem.state() == State.BLOCKED
                                ? "error"
                                : problem.state() == State.PENDING ? "note" : "warning");
        // Square brackets would make a link of a path that someone chose.
        String text = (problem.name() + ": " + problem.diagnosis().message())
                .replace("[", "\\[")
                .replace("]", "\\]");
        result.putObject("message").put("text", text);
        ObjectNode location = result.putArray("locations").addObject();
        location.putArray("logicalLocations").addObject().put("fullyQualifiedName", problem.name());
        Source source = problem.source();
        if (source != null) {
            ObjectNode physical = location.putObject("physicalLocation");
            physical.putObject("artifactLocation").put("uri", uri(source.file()));
            physical.putObject("region").put("startLine", source.line());
        }
        return result;
    }

    private static String uri(String file) {
        try {
            return file.startsWith("/")
                    ? new URI("file", "", file, null).toASCIIString()
                    : new URI(null, null, "./" + file.replace('\\', '/'), null)
                            .toASCIIString()
                            .substring(2);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
