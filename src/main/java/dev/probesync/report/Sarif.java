package dev.probesync.report;

import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Reason;
import dev.probesync.model.Results;
import dev.probesync.model.Source;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The problems as SARIF 2.1.0, which code hosts show as annotations on a pull request. */
public final class Sarif {
    private record Problem(
            String level,
            String name,
            String rule,
            String message,
            boolean accepted,
            @Nullable Source source) {}

    private Sarif() {}

    public static ObjectNode of(Results results, String version) {
        List<Problem> problems = Stream.of(
                        results.findings().stream().flatMap(Sarif::problems),
                        results.lints().stream()
                                .map(lint -> new Problem(
                                        "error",
                                        "Ingress " + lint.ingress().ref(),
                                        lint.diagnosis().reason().toString(),
                                        lint.diagnosis().message(),
                                        false,
                                        lint.ingress().meta().source())),
                        results.notExamined().stream()
                                .filter(NotExamined::fails)
                                .map(file -> new Problem(
                                        "warning",
                                        file.name(),
                                        Reason.NOT_IN_INPUT.toString(),
                                        file.why(),
                                        false,
                                        new Source(file.name(), 1))))
                .flatMap(some -> some)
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
                .map(Problem::rule)
                .distinct()
                .sorted()
                .map(Sarif::rule)
                .forEach(driver.putArray("rules")::add);
        problems.stream().map(Sarif::result).forEach(run.putArray("results")::add);
        ArrayNode notifications = run.putArray("invocations")
                .addObject()
                .put("executionSuccessful", true)
                .putArray("toolExecutionNotifications");
        results.notExamined()
                .forEach(passedOver -> notifications
                        .addObject()
                        .put("level", "note")
                        .putObject("message")
                        .put("text", text("Not examined: " + passedOver.name(), passedOver.why())));
        return log;
    }

    private static Stream<Problem> problems(Finding finding) {
        BiFunction<String, Diagnosis, Problem> problem = (level, why) -> new Problem(
                level, finding.label(), why.reason().toString(), why.message(), finding.accepts(why), finding.source());
        Stream<Problem> own = switch (finding.state()) {
            case BLOCKED -> Stream.of(problem.apply("error", finding.diagnosis()));
            case DRIFTED, UNKNOWN -> Stream.of(problem.apply("warning", finding.diagnosis()));
            case PENDING -> Stream.of(problem.apply("note", finding.diagnosis()));
            case SKIPPED, IN_SYNC -> Stream.empty();
        };
        return Stream.concat(own, finding.cautions().stream().map(caution -> problem.apply("warning", caution)));
    }

    /** Square brackets would make a link of a path that someone chose. */
    private static String text(String name, String message) {
        return (name + ": " + message).replace("[", "\\[").replace("]", "\\]");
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
                .put("ruleId", problem.rule())
                .put("level", problem.level());
        result.putObject("message").put("text", text(problem.name(), problem.message()));
        if (problem.accepted()) {
            result.putArray("suppressions").addObject().put("kind", "inSource");
        }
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
