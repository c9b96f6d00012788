package dev.probesync.ship;

import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;
import static dev.probesync.sim.base.Json.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.Golden;
import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the chart renders, with no cluster. */
class ChartTest {
    private static final String GENERATED = "# Generated from the Helm chart by: mvn test -Dtest=ChartTest -Dupdate\n";

    @ParameterizedTest
    @CsvSource({
        "daemon,  probesync,        {}",
        "dry-run, probesync,        dryRun: true",
        "repair,  probesync-repair, use: repair",
        "report,  probesync-report, use: report"
    })
    void theManifestsEqualTheChart(String folder, String release, String values) {
        // Helm's versions differ in their blank lines.
        String rendered = Chart.render(release, values).replaceAll("(?m)^(# Source: .*)?\n", "");
        Golden.matches("deploy/kustomize/" + folder + "/manifests.yaml", GENERATED + rendered);
    }

    @Test
    void theManifestsHaveTheChartsCrd() {
        Golden.matches(
                "deploy/kustomize/setup/crd.yaml",
                GENERATED + Machine.read(Chart.FOLDER.resolve("crds/healthchecksyncs.yaml")));
    }

    @Test
    void theChartHasTheProductsVersion() {
        JsonNode chart =
                Json.yaml(Machine.read(Chart.FOLDER.resolve("Chart.yaml"))).get(0);
        assertThat(text(chart, "version")).isEqualTo(text(chart, "appVersion"));
        assertThat(Machine.read(Path.of("pom.xml")))
                .containsPattern("<artifactId>probesync</artifactId>\\s*<version>" + text(chart, "version") + "<");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {namespaces: [shop]}                        | set project and clusterId too
            {namespaces: [shop], project: demo-project} | set project and clusterId too
            {use: repair, dryRun: true}                 | has no dry run
            {repair: {services: [shop/web]}}            | narrows only the repair Job
            {use: repair, repair: {services: [web]}}    | services
            {mode: all}                                 | mode
            {dryrun: true}                              | dryrun
            {dryRun: "false"}                           | dryRun
            {surge: "false"}                            | surge
            """)
    void refuses(String values, String complaint) {
        Jar.Result result = Chart.attempt(values);
        assertThat(result.exitCode()).isOne();
        assertThat(result.stderr()).contains(complaint);
    }

    @Test
    void valuesBecomeArguments() {
        JsonNode container = only("Job", """
                use: repair
                repair: {services: [shop/web], timeout: 30m}
                selector: "tier in (web, api)"
                onlyFailing: true
                extraArgs: [--max-changes, "3"]
                image: {repository: example.com/probesync, tag: "2", digest: "sha256:%s"}
                """.formatted("0".repeat(64))).at("/spec/template/spec/containers/0");
        assertThat(texts(container, "args"))
                .startsWith("repair", "shop/web", "--timeout=30m")
                .endsWith("--selector=tier in (web, api)", "--only-failing", "--max-changes", "3");
        assertThat(text(container, "image")).isEqualTo("example.com/probesync:2@sha256:" + "0".repeat(64));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                          | false
            {use: repair}               | false
            {surge: true}               | true
            {surge: true, use: repair}  | true
            {surge: true, dryRun: true} | false
            {surge: true, use: report}  | false
            """)
    void theSurgeFlagAndTheRightToPatchDeploymentsComeTogether(String values, boolean surges) {
        List<ObjectNode> objects = Chart.objects(values);
        List<String> arguments = objects.stream()
                .flatMap(object -> texts(object.findPath("args")).stream())
                .toList();
        assertThat(arguments).contains("--mode=auto");
        assertThat(arguments.contains("--surge")).isEqualTo(surges);
        assertThat(workloadWrites(objects))
                .isEqualTo(surges ? List.of(new Grant("patch", "apps", "deployments", "", "")) : List.of());
    }

    @Test
    void aNamespacedInstallMaySurgeOnlyInItsNamespaces() {
        String values = "{surge: true, namespaces: [shop, blog], project: demo-project, clusterId: abcdef12}";
        assertThat(workloadWrites(Chart.objects(values)))
                .containsExactlyInAnyOrder(
                        new Grant("patch", "apps", "deployments", "shop", ""),
                        new Grant("patch", "apps", "deployments", "blog", ""));
    }

    private static List<Grant> workloadWrites(List<ObjectNode> objects) {
        return Grant.in(objects).stream()
                .filter(grant -> grant.group().equals("apps") && !grant.verb().matches("get|list"))
                .toList();
    }

    @Test
    void aReportThatFindsDriftIsNotRetried() {
        JsonNode job = only("CronJob", "use: report").at("/spec/jobTemplate/spec");
        assertThat(text(job, "template", "spec", "restartPolicy")).isEqualTo("Never");
        assertThat(job.at("/podFailurePolicy/rules/0"))
                .isEqualTo(obj(
                        "action",
                        "FailJob",
                        "onExitCodes",
                        obj("containerName", "probesync", "operator", "In", "values", List.of(1))));
    }

    @Test
    void theManualListsEveryValueWithItsDefault() {
        Map<String, String> defaults = new TreeMap<>();
        flatten("", Json.yaml(Machine.read(Chart.FOLDER.resolve("values.yaml"))).get(0), defaults);
        Map<String, String> documented = new TreeMap<>();
        new Page("install.md").table("Chart values").forEach(row -> documented.put(row.get(0), row.get(1)));
        assertThat(documented).isEqualTo(defaults);
    }

    private static void flatten(String path, JsonNode value, Map<String, String> into) {
        if (value.isObject() && !value.isEmpty()) {
            value.properties()
                    .forEach(field ->
                            flatten((path.isEmpty() ? "" : path + ".") + field.getKey(), field.getValue(), into));
        } else {
            into.put(path, value.isString() ? value.asString() : value.toString());
        }
    }

    private static JsonNode only(String kind, String values) {
        return Chart.objects(values).stream()
                .filter(object -> text(object, "kind").equals(kind))
                .findFirst()
                .orElseThrow();
    }
}
