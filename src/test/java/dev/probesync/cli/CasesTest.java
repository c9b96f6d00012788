package dev.probesync.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users' failures in manifests, each with the outcome that its first line states, and other files of the same kinds. */
class CasesTest {
    private static final Path CASES = Path.of("src/test/resources/cases");

    @TempDir
    Path folder;

    private static String text(String name) {
        return Machine.read(CASES.resolve(name + ".yaml"));
    }

    /** Such as "Skipped NoProbe +NegRequired", with a plus for each caution. */
    private static String outcome(Jar.Result result) {
        return result.json()
                .path("backends")
                .valueStream()
                .map(backend -> Json.text(backend, "state") + " " + Json.text(backend, "reason")
                        + backend.path("cautions")
                                .valueStream()
                                .map(caution -> " +" + Json.text(caution, "reason"))
                                .collect(Collectors.joining()))
                .collect(Collectors.joining("; "));
    }

    private static String table(String manifests) {
        return new Cli().stdin(manifests).run("report", "-f", "-").stdout().replaceAll("\\s+", " ");
    }

    private static int exitCode(String manifests, String failOn) {
        return new Cli()
                .stdin(manifests)
                .run("report", "-f", "-", "--fail-on", failOn)
                .exitCode();
    }

    private void write(String file, String content) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), content);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', nullValues = "null", textBlock = """
            blank-block-scalar      | 0 | InSync Matches                                         | shop/web:80
            check-port-not-served   | 0 | Skipped NoProbe +BackendConfigWrongPort                | Remove spec.healthCheck.port
            config-not-attached     | 1 | Drifted GatewayDefault                                 | ignores BackendConfig web
            gateway-not-in-input    | 0 | Skipped NotInInput +NotInInput                         | would check / and not /api/ready
            gateway-protocol        | 0 | InSync Matches +AppProtocolsInvalid                    | appProtocol: HTTPS
            namespace-guessed       | 0 | InSync Matches                                         | default/web:80
            near-miss-name          | 0 | Skipped NotInInput +NotInInput                         | web-backendconfig
            neg-assumed-absent      | 0 | Skipped BackendConfigWrongPort +BackendConfigWrongPort | NEG annotation
            network-policy-in-files | 1 | Blocked NetworkPolicyBlocks                            | 35.191.0.0/16
            pods-never-ready        | 1 | Blocked PodsNotReady                                   | logs api-1 -c api
            route-rejected          | 1 | Blocked RouteNotAccepted                               | allowedRoutes
            selector-mismatch       | 1 | Blocked SelectorMismatch                               | app.kubernetes.io/name=panel
            unsupported-front       | 0 | ''                                                     | multi-cluster
            wrong-target-port       | 1 | Blocked TargetPortClosed                               | Set targetPort to 3000
            """)
    void eachGetsItsOutcome(String name, int code, String outcome, String printed) {
        Jar.Result result = Cli.report(text(name));

        assertThat(outcome(result)).isEqualTo(outcome);
        assertThat(result.exitCode()).isEqualTo(code);
        assertThat(table(text(name))).contains(printed).doesNotContain("No Service is behind");
        assertThat(exitCode(text(name), "caution")).isEqualTo(outcome.contains("+") ? 1 : code);
    }

    @Test
    void emitCarriesAnIgnoredBackendConfigOverAndDoesNotHideAWrongTargetPort() {
        assertThat(new Cli()
                        .stdin(text("config-not-attached"))
                        .run("emit", "-f", "-")
                        .stdout())
                .contains("kind: HealthCheckPolicy", "requestPath: /healthz");
        assertThat(new Cli()
                        .stdin(text("wrong-target-port"))
                        .run("emit", "-f", "-")
                        .stdout())
                .isEmpty();
    }

    @Test
    void aLabelThatIsSetAtRunTimeIsACautionAndASlipInOneIsAMismatch() {
        String sound = text("folder-refused");
        String selector = "selector: {app: web}";

        assertThat(outcome(Cli.report(sound.replace(selector, "selector: {app: web, vault-active: 'true'}"))))
                .isEqualTo("InSync Matches +SelectorMismatch");
        assertThat(outcome(Cli.report(sound.replace(selector, "selector: {app: wbe}"))))
                .isEqualTo("Blocked SelectorMismatch");
    }

    @Test
    void aProbeOnAnotherPortDoesNotVouchForAnUndeclaredTargetPort() {
        String wrong = text("wrong-target-port");

        assertThat(outcome(Cli.report(wrong.replaceFirst(" +ports:\\n +- \\{containerPort: 3000}\\n", ""))))
                .isEqualTo("Drifted ManagementPort +TargetPortClosed");
        assertThat(outcome(Cli.report(wrong.replace("{containerPort", "{name: management, containerPort"))))
                .isEqualTo("Drifted ManagementPort +TargetPortClosed");
    }

    @Test
    void aWorkloadWithoutReplicasDoesNotSpeakBesideOneThatServes() {
        String blue =
                "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: blue, namespace: shop}, spec: {replicas: 0, template: {metadata: {labels: {app: web}},"
                        + " spec: {containers: [{name: web, ports: [{containerPort: 81}], readinessProbe: {httpGet: {port: 81}}}]}}}}\n";

        assertThat(outcome(Cli.report(text("folder-refused") + blue))).isEqualTo("InSync Matches");
    }

    @Test
    void explainNamesAnotherBackendThatStopsTheIngress() {
        String stopped = text("folder-refused")
                .replace(
                        "  defaultBackend:",
                        "  rules: [{http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: web, port: {number: 81}}}}]}}]\n  defaultBackend:");

        assertThat(outcome(new Cli().stdin(stopped).run("explain", "https://shop.example/", "-f", "-", "-o", "json")))
                .isEqualTo("InSync Matches +IngressStalled");
    }

    @Test
    void anAcceptedReasonIsStillPrintedAndFailsNothing() {
        String accepted = text("wrong-target-port")
                .replace(
                        "annotations: {cloud.google.com/neg",
                        "annotations: {probesync.dev/accept: 'NoProbe, TargetPortClosed', cloud.google.com/neg");

        assertThat(table(accepted)).contains("TargetPortClosed (accepted)");
        assertThat(exitCode(accepted, "caution")).isZero();
        assertThat(new Cli()
                        .stdin(accepted)
                        .run("report", "-f", "-", "-o", "sarif")
                        .json()
                        .at("/runs/0/results/0/suppressions"))
                .hasSize(1);
        assertThat(table(accepted.replace("TargetPortClosed", "TargetPortClose")))
                .contains("Write TargetPortClosed.");
    }

    @Test
    void aCautionIsAWarningInSarif() {
        assertThat(new Cli()
                        .stdin(text("gateway-protocol"))
                        .run("report", "-f", "-", "-o", "sarif")
                        .json()
                        .at("/runs/0/results/0/level")
                        .asString())
                .isEqualTo("warning");
    }

    @Test
    void aRepositoryIsReadAndWhatIsNoManifestIsListed() throws IOException {
        write("k8s/web.yaml", text("folder-refused"));
        write("ui/tsconfig.json", Machine.read(CASES.resolve("folder-refused.d/ui/tsconfig.json")));
        write("chart/Chart.yaml", "apiVersion: v2\nname: chart\n");
        write(
                "chart/templates/service.yaml",
                "apiVersion: v1\nkind: Service\nmetadata:\n  name: \"{{ .Release.Name }}\"\n");
        write(
                "ci/service.yaml",
                "apiVersion: v1\nkind: Service\nmetadata: {name: ci}\nspec:\n  ports:\n  - port: ${PORT}\n");

        Jar.Result result = new Cli().run("report", "-f", folder.toString(), "-o", "json");

        assertThat(outcome(result)).isEqualTo("InSync Matches");
        assertThat(result.exitCode()).isZero();
        assertThat(result.json()
                        .path("notExamined")
                        .valueStream()
                        .map(file -> folder.relativize(Path.of(Json.text(file, "name")))
                                .toString()))
                .containsExactlyInAnyOrder(
                        "ui/tsconfig.json", "chart/Chart.yaml", "chart/templates/service.yaml", "ci/service.yaml");
        assertThat(Stream.of("ui/tsconfig.json", "ci/service.yaml"))
                .allSatisfy(file -> assertThat(new Cli()
                                .run(
                                        "report",
                                        "-f",
                                        folder.toString(),
                                        "-f",
                                        folder.resolve(file).toString())
                                .exitCode())
                        .isEqualTo(2));
    }

    @Test
    void aBrokenManifestInAFolderIsStillRefused() throws IOException {
        write("web.yaml", text("folder-refused"));
        write("broken.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: [\n");

        assertThat(new Cli().run("report", "-f", folder.toString()).stderr()).contains("broken.yaml");
    }

    @Test
    void aFolderWithKustomizePatchesDoesNotPassAsClean() throws IOException {
        write("web.yaml", text("folder-refused"));
        write("kustomization.yaml", "resources: [web.yaml]\n");
        assertThat(new Cli().run("report", "-f", folder.toString()).exitCode()).isZero();

        write("kustomization.yaml", "resources: [web.yaml]\npatches: [{path: ./z/patch.yaml}]\n");
        write(
                "z/patch.yaml",
                "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 3}}");
        Jar.Result result = new Cli().run("report", "-f", folder.toString(), "-o", "json");

        assertThat(outcome(result)).isEqualTo("InSync Matches");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stdout()).contains("kustomize build");
    }

    @Test
    void anotherControllersIngressIsListedAndNotDenied() {
        assertThat(table(text("folder-refused").replace("class: gce", "class: nginx")))
                .contains("Not examined: Ingress shop/", "Class nginx")
                .doesNotContain("No Service is behind");
    }
}
