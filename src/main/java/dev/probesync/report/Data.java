package dev.probesync.report;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Condition;
import dev.probesync.model.Detail;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Ingress;
import dev.probesync.model.Lint;
import dev.probesync.model.Resource;
import dev.probesync.model.Results;
import dev.probesync.model.Source;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.model.Timings;
import dev.probesync.model.Write;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The report for a program. Fields are only ever added while {@code schemaVersion} is 1. */
public final class Data {
    private Data() {}

    public static ObjectNode of(Results results) {
        ObjectNode report = object().put("schemaVersion", 1);
        report.putArray("backends")
                .addAll(results.findings().stream().map(Data::backend).toList());
        report.putArray("frontends")
                .addAll(results.frontends().stream().map(Data::frontend).toList());
        ArrayNode notExamined = report.putArray("notExamined");
        results.notExamined()
                .forEach(passedOver -> notExamined
                        .addObject()
                        .put("name", passedOver.name())
                        .put("message", passedOver.why())
                        .put("fails", passedOver.fails()));
        ObjectNode summary = report.putObject("summary");
        Arrays.stream(State.values()).forEach(state -> summary.put(state.toString(), results.count(state)));
        return report;
    }

    /** One step that {@code repair} or {@code undo} took. */
    public static ObjectNode change(Finding finding, List<Write> writes, @Nullable Check to) {
        return servicePort(finding)
                .put("reason", finding.reason().toString())
                .set("from", check(finding.facts().current()))
                .set("to", check(to))
                .set("writes", writes(writes));
    }

    private static ObjectNode backend(Finding finding) {
        Finding.Facts facts = finding.facts();
        Backend backend = finding.backend();
        HealthCheck check = backend == null || backend.backendService() == null ? null : backend.healthCheck();
        ObjectNode entry = servicePort(finding);
        finding.frontends().stream().map(Finding::label).forEach(entry.putArray("frontends")::add);
        entry.put("balancer", backend == null ? null : backend.balancer().name().toLowerCase(Locale.ROOT))
                .put("healthCheck", check == null ? null : check.id().name())
                .put("region", check == null ? null : check.id().region())
                .put("state", finding.state().toString())
                .setAll(diagnosis(finding, finding.diagnosis()));
        entry.put("down", finding.down())
                .put("health", facts.health().name())
                .put("verified", facts.verified())
                .set("current", check(facts.current()))
                .set("desired", check(facts.desired()))
                .set("writes", writes(finding.writes()))
                .set(
                        "endpoints",
                        finding.count()
                                .<JsonNode>map(count ->
                                        object().put("healthy", count.healthy()).put("total", count.total()))
                                .orElse(JsonNodeFactory.instance.nullNode()));
        entry.putArray("cautions")
                .addAll(finding.cautions().stream()
                        .map(caution -> diagnosis(finding, caution))
                        .toList());
        if (!facts.detail().equals(Detail.NONE)) {
            entry.set("detail", detail(finding));
        }
        return located(entry, finding.source());
    }

    private static ObjectNode diagnosis(Finding finding, Diagnosis diagnosis) {
        return object().put("reason", diagnosis.reason().toString())
                .put("message", diagnosis.message())
                .put("fix", diagnosis.fix().isEmpty() ? null : diagnosis.fix())
                .put("accepted", finding.accepts(diagnosis));
    }

    private static ObjectNode detail(Finding finding) {
        Detail detail = finding.facts().detail();
        ObjectNode entry = object();
        ArrayNode pods = entry.putArray("pods");
        PodRow.of(finding)
                .forEach(row -> pods.addObject()
                        .put("name", row.name())
                        .put("address", row.address())
                        .put("health", row.health().name())
                        .put("answer", row.answer()));
        detail.changes().stream().map(Text::plain).forEach(entry.putArray("changes")::add);
        detail.risks().stream().map(Text::plain).forEach(entry.putArray("risks")::add);
        return entry.put("logQuery", detail.logQuery().isEmpty() ? null : detail.logQuery());
    }

    private static ObjectNode servicePort(Finding finding) {
        return object().put("namespace", finding.service().namespace())
                .put("service", finding.service().name())
                .put("port", finding.port());
    }

    private static ArrayNode writes(List<Write> writes) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        writes.forEach(write -> array.addObject().put("kind", write.kind()).put("name", write.target()));
        return array;
    }

    private static ObjectNode frontend(Results.Frontend frontend) {
        Resource resource = frontend.resource();
        Condition ready = frontend.ready();
        ObjectNode entry = object().put("kind", resource instanceof Ingress ? "Ingress" : "HTTPRoute")
                .put("namespace", resource.ref().namespace())
                .put("name", resource.name())
                .put("ready", ready.status().toString())
                .put("reason", ready.reason())
                .put("message", ready.message());
        ArrayNode problems = entry.putArray("problems");
        for (Lint lint : frontend.lints()) {
            ObjectNode problem = object().put(
                            "reason", lint.diagnosis().reason().toString())
                    .put("message", lint.diagnosis().message());
            problems.add(located(problem, resource.meta().source()));
        }
        return entry;
    }

    private static JsonNode check(@Nullable Check check) {
        if (check == null) {
            return JsonNodeFactory.instance.nullNode();
        }
        Timings timings = check.timings();
        return object().put("type", check.type().name())
                .put("port", check.port())
                .put("path", check.path().isEmpty() ? null : Text.masked(check.path()))
                .put("host", check.host())
                .put("intervalSec", timings.interval())
                .put("timeoutSec", timings.timeout())
                .put("healthyThreshold", timings.healthy())
                .put("unhealthyThreshold", timings.unhealthy());
    }

    private static ObjectNode located(ObjectNode entry, @Nullable Source source) {
        return source == null ? entry : entry.put("file", source.file()).put("line", source.line());
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}
