package dev.probesync.cli;

import static dev.probesync.cli.Cli.GRAFANA;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Files as people have them. */
class InputsTest {
    private static final String ROW = "default/grafana:80 Drifted / /login";

    static Stream<Arguments> forms() {
        List<? extends JsonNode> objects = Json.yaml(GRAFANA);
        JsonNode list = Json.obj("apiVersion", "v1", "kind", "List", "items", objects);
        String ingress = GRAFANA.substring(0, GRAFANA.indexOf("---"));
        String rest = GRAFANA.substring(ingress.length());
        return Stream.of(
                arguments("plain", GRAFANA),
                arguments("CRLF", GRAFANA.replace("\n", "\r\n")),
                arguments("a BOM", "\uFEFF" + GRAFANA),
                arguments("comments", GRAFANA.replace("\n", " # note\n")),
                arguments("empty documents", "---\n" + GRAFANA.replace("---", "---\n# Source: empty\n---") + "---"),
                arguments("a tab after each colon", GRAFANA.replace(": ", ":\t")),
                arguments("a comment against the dashes", GRAFANA.replace("---", "---# Source: chart")),
                arguments(
                        "a block scalar of blanks",
                        GRAFANA + "---\napiVersion: v1\nkind: Secret\ndata:\n  a: >-\n    \n  b: ''\n"),
                arguments("an octal port", GRAFANA.replace("targetPort: 3000", "targetPort: 05670")),
                arguments("a port with a fraction", GRAFANA.replace("targetPort: 3000", "targetPort: 3000.0")),
                arguments("end markers", GRAFANA.replace("---", "...\n---")),
                arguments("a directive", "# note\n%YAML 1.1\n---\n" + GRAFANA),
                arguments("quoted numbers", GRAFANA.replaceAll(": (\\d+)\n", ": \"$1\"\n")),
                arguments("a JSON List", list.toPrettyString().replace("  ", "\t")),
                arguments("JSON with a trailing comma", list.toString().replaceFirst("}$", ",}")),
                arguments("a YAML List", "apiVersion: v1\nkind: List\nitems: " + list.get("items")),
                arguments(
                        "a JSON stream",
                        objects.stream().map(JsonNode::toString).collect(Collectors.joining("\n"))),
                arguments(
                        "JSON between dashes",
                        objects.stream().map(JsonNode::toString).collect(Collectors.joining("\n---\n"))),
                arguments(
                        "anchors and merges",
                        GRAFANA.replace("matchLabels:", "matchLabels: &labels")
                                .replace("labels:\n        app: grafana", "labels:\n        <<: *labels")),
                arguments("unknown kinds", GRAFANA + "---\napiVersion: example.com/v1\nkind: Service\nspec: [1]\n"),
                arguments(
                        "templates in a ConfigMap",
                        GRAFANA + "---\napiVersion: v1\nkind: ConfigMap\ndata:\n  rule: |\n    {{ $value }}\n"),
                arguments(
                        "no targetPort",
                        GRAFANA.replace("    targetPort: 3000\n", "").replace("3000", "80")),
                arguments(
                        "a v1beta1 Ingress",
                        "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: grafana}\n"
                                + "spec: {backend: {serviceName: grafana, servicePort: 80}}\n" + rest),
                arguments("a StatefulSet", GRAFANA.replace("Deployment", "StatefulSet")),
                arguments("a DaemonSet", GRAFANA.replace("Deployment", "DaemonSet")),
                arguments("a ReplicaSet", GRAFANA.replace("Deployment", "ReplicaSet")),
                arguments(
                        "an Argo Rollout",
                        GRAFANA.replace("apps/v1\nkind: Deployment", "argoproj.io/v1alpha1\nkind: Rollout")),
                arguments(
                        "a Pod",
                        GRAFANA.substring(0, GRAFANA.lastIndexOf("---")) + "---\n"
                                + Json.merged(
                                        objects.get(2).at("/spec/template"),
                                        Json.obj(
                                                "apiVersion",
                                                "v1",
                                                "kind",
                                                "Pod",
                                                "metadata",
                                                Json.obj("name", "g")))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("forms")
    void everyFormGivesTheSameResult(String form, String text) {
        assertThat(Cli.rows(Cli.report(text))).as(form).containsExactly(ROW);
    }

    static Stream<Arguments> refusals() {
        String aliases = IntStream.range(1, 12)
                .mapToObj(i -> "a%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ",").repeat(9)))
                .collect(Collectors.joining("", "a0: &a0 x\n", ""));
        String nestedAliases = IntStream.range(1, 45)
                .mapToObj(i -> "a%d: &a%d %s*a%d%s\n".formatted(i, i, "[".repeat(95), i - 1, "]".repeat(95)))
                .collect(Collectors.joining("", "a0: &a0 x\n", ""));
        String longText = "a: &a " + "x".repeat(100_000) + "\n";
        return Stream.of(
                arguments(nestedAliases, "stdin:3: nested more than 100 levels"),
                arguments(longText + "b: [" + "*a,".repeat(50_000) + "]", "stdin:2: aliases expand the input to more"),
                arguments((longText + "b: [" + "*a,".repeat(500) + "]\n---\n").repeat(5), "more than 128 MiB"),
                arguments("---\n".repeat(5_000_000), "more than 500000 documents"),
                arguments("a: x" + "| #".repeat(3_000_000), "No Kubernetes objects in standard input."),
                arguments("a: !!binary A", "stdin:1: this !!binary value is not base64"),
                arguments(GRAFANA.replace("/login", "{{ .Values.path }}"), "stdin:43: this is an unrendered template"),
                arguments("{{- if .Values.on }}\n" + GRAFANA, "stdin:1: this is an unrendered template"),
                arguments(GRAFANA.replace("targetPort: 3000", "targetPort: ${PORT}"), "Render the template first"),
                arguments(GRAFANA.replace("    targetPort", "\ttargetPort"), "stdin:23: not valid YAML"),
                arguments(GRAFANA.replace("  - port: 80", "    port: 80"), "ports must be a list"),
                arguments(GRAFANA.replace("---\n", ""), "a second object starts here"),
                arguments("{\"kind\": \"Service\",\n\"spec\": ]", "stdin:2: not valid JSON"),
                arguments(GRAFANA.replace("kind: Ingress", "kind: ingress"), "write kind: Ingress"),
                arguments(GRAFANA.replace("apps/v1", "v1"), "write kind: Deployment and apiVersion: apps/v1"),
                arguments(
                        GRAFANA.replace("      name: grafana\n", ""),
                        "stdin:8: this Ingress backend's service has no name"),
                arguments("", "No Kubernetes objects in standard input"),
                arguments("a: " + "[".repeat(5000) + "]".repeat(5000), "more than 100 levels"),
                arguments("{\"a\": " + "[".repeat(5000) + "]".repeat(5000) + "}", "nesting depth"),
                arguments(aliases, "aliases expand to more than 100000"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refusals")
    @Timeout(30)
    void whatCannotBeReadGetsOneLine(String text, String message) {
        Jar.Result result = Cli.report(text);

        assertThat(result.stderr()).contains(message).hasLineCount(1);
        assertThat(result.stdout()).isEmpty();
        assertThat(result.exitCode()).isEqualTo(2);
    }

    @Test
    void inputPastTheSizeLimitIsRefused() {
        Jar.Result result = new Cli()
                .stdin(new ByteArrayInputStream(new byte[(128 << 20) + 1]))
                .run("report", "-f", "-");

        assertThat(result.stderr()).contains("larger than 128 MiB");
    }

    @Test
    void aFolderIsReadWithItsSubfoldersButNotItsHiddenOnes(@TempDir Path folder) throws IOException {
        String[] documents = GRAFANA.split("---\n", -1);
        Files.write(folder.resolve("ingress.yml"), documents[0].getBytes(UTF_16));
        Machine.write(
                folder.resolve("service.json"), Json.yaml(documents[1]).get(0).toString());
        Path workload =
                Machine.write(Files.createDirectory(folder.resolve("app")).resolve("app.yaml"), documents[2]);
        Machine.write(folder.resolve("README.md"), "{ not a manifest");
        Machine.write(Files.createDirectory(folder.resolve(".github")).resolve("ci.yaml"), "{ broken");

        Jar.Result result = new Cli().run("report", "-f", folder.toString(), "-o", "json");

        assertThat(Cli.rows(result)).containsExactly(ROW);
        assertThat(result.json().at("/backends/0/file").asString()).isEqualTo(workload.toString());
        assertThat(result.json().at("/backends/0/line").asInt()).isEqualTo(18);
    }

    @Test
    void aLinkedFolderIsReadOnceAndALoopIsNotFollowed(@TempDir Path parent) throws IOException {
        Path base = Files.createDirectory(parent.resolve("base"));
        Path overlay = Files.createDirectory(parent.resolve("overlay"));
        Machine.write(base.resolve("grafana.yaml"), GRAFANA);
        Machine.write(parent.resolve("outside.yaml"), "{ broken");
        Files.createSymbolicLink(overlay.resolve("app"), base);
        Files.createSymbolicLink(overlay.resolve("up"), parent);
        Files.createSymbolicLink(base.resolve("self"), base);

        Jar.Result result = new Cli().run("report", "-f", overlay.toString(), "-o", "json");

        assertThat(Cli.rows(result)).containsExactly(ROW);
        assertThat(result.json().at("/backends/0/file").asString()).isEqualTo(overlay + "/app/grafana.yaml");
    }

    @Test
    void aLinkToAMissingManifestIsReported(@TempDir Path folder) throws IOException {
        Machine.write(folder.resolve("grafana.yaml"), GRAFANA);
        Files.createSymbolicLink(folder.resolve("config.yaml"), folder.resolve("moved"));

        Jar.Result result = new Cli().run("report", "-f", folder.toString());

        assertThat(result.stderr()).contains("cannot be read", "config.yaml");
        assertThat(result.exitCode()).isEqualTo(2);
    }

    @Test
    void objectsWithoutANamespaceTakeTheOneGiven() {
        Jar.Result result = new Cli().stdin(GRAFANA).run("report", "-f", "-", "-o", "json", "-n", "monitoring");

        assertThat(Cli.rows(result)).containsExactly("monitoring/grafana:80 Drifted / /login");
    }

    @Test
    void anObjectThatIsOnlyAbsentFromTheInputIsSkipped() {
        Jar.Result result = Cli.report(GRAFANA.substring(0, GRAFANA.indexOf("---")));

        assertThat(result.json().at("/backends/0/state").asString()).isEqualTo("Skipped");
        assertThat(result.exitCode()).isZero();
    }
}
