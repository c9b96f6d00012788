package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Container;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes wrong for real users, and the right outcome of each. */
class FieldCasesTest extends World {
    private static final String ISTIO_PROBERS =
            "{\"/app-health/app/readyz\":{\"httpGet\":{\"path\":\"/ready\",\"port\":8080}}}";

    @Test
    void anUndeclaredPortGetsAPatchAndTheReasonWhyGkeIgnoredTheProbe() {
        Site site = web().port(80, 3000)
                .probe("/login", 3000)
                .container(c -> c.declares())
                .answers("3000/=>302 3000/login")
                .deploy();
        assertThat(site.visit()).isEqualTo(502);
        assertThat(expect(site, "Drifted PortNotDeclared PatchHealthCheck")
                        .diagnosis()
                        .message())
                .contains("port 3000 is not declared", "302");

        heal(site);

        assertThat(site.checkPath()).isEqualTo("/login");
        assertThat(writes).containsExactly("patch");
        expect(site, "InSync Matches");
    }

    @Test
    void aProbeThatCameAfterTheIngressIsPatchedIn() {
        Site site = web().podsLast().probe("/ready", 8080).answers("8080/ready").deploy();
        expect(site, "Drifted ProbeChanged PatchHealthCheck");
        heal(site);
        assertThat(site.checkPath()).isEqualTo("/ready");
    }

    @ParameterizedTest
    @CsvSource({"/health/ready,9000", "/healthz/ready,15021"})
    void aFailingBackendMovesToItsManagementPort(String path, int port) {
        Site site = web().probe(path, port).answers("8080/=>404 " + port + path).deploy();
        expect(site, "Drifted ManagementPort ApplyBackendConfig AnnotateService");

        heal(site);
        IntStream.range(0, 10).forEach(i -> gke.resync());

        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web");
        assertThat(port(site.check())).isEqualTo(port);
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void aWorkingBackendMovesToItsManagementPortOnlyOnRequest() {
        Site site = web().probe("/health/ready", 9000)
                .answers("8080/ 9000/health/ready")
                .deploy();
        assertThat(expectNoWrite(site, "Skipped PortNotFollowed")).contains("probesync.dev/follow-port");
        site.takeFewestHealthy();

        annotate(site, "probesync.dev/follow-port", "true");
        minutes(3);

        assertThat(port(site.check())).isEqualTo(9000);
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void behindInstanceGroupsTheCheckGoesToTheManagementPortsNodePort() {
        Site site = managementPort().nodePort().unroutedPort(9000, 9000).deploy();
        assertThat(agent.report(site).diagnosis().message()).contains("must change if the Service moves to a NEG");
        heal(site);
        assertThat(port(site.check()))
                .isEqualTo(Json.num(
                        Json.items(gke.store().get(site.key()), "spec", "ports").get(1), "nodePort"));
    }

    @Test
    void behindInstanceGroupsAManagementPortWithoutANodePortIsBlocked() {
        assertThat(expectNoWrite(managementPort().nodePort().deploy(), "Blocked NoNodePort"))
                .contains("targetPort 9000");
    }

    @Test
    void aProbeThatIstioRewroteIsFollowedInItsOriginalForm() {
        Site site = meshed(App.of("8080/ready 15020/app-health/app/readyz"));
        expect(site, "Drifted ProbeRewritten PatchHealthCheck");
        heal(site);
        assertThat(site.checkPath()).isEqualTo("/ready");
    }

    @Test
    void mutualTlsIsNamedAndNotHiddenBehindTheAgentsPort() {
        Site site = meshed(App.of("8080/ready 15020/app-health/app/readyz").speaking(8080, App.Wire.RESET));
        assertThat(expectNoWrite(site, "Blocked MeshRefuses")).contains("mutual TLS", "15020", "PERMISSIVE");
    }

    private Site meshed(App app) {
        return web().probe("/app-health/app/readyz", 15020)
                .workload(w -> w.sidecar(Container.named("istio-proxy")
                        .probe("/healthz/ready", 15021)
                        .env("ISTIO_KUBE_APP_PROBERS", ISTIO_PROBERS)))
                .answers(app)
                .deploy();
    }

    @Test
    void aProbeOnAnotherBackendsPortSyncsOnlyThatBackend() {
        web().port(8080, 8080)
                .port(9070, 9070)
                .probe("/ready", 9070)
                .answers("8080/ 9070/ready")
                .deploy();
        assertThat(agent.report().stream().map(f -> f.port() + " " + row(f)))
                .containsExactly("9070 Drifted PortNotDeclared PatchHealthCheck", "8080 Skipped ProbeElsewhere");
    }

    @Test
    void aProbeOnAPortThatAnotherServiceRoutesSaysNothingEither() {
        Site site = web().probe("/ready", 9070).answers("8080/=>404 9070/ready").deploy();
        gke.apply("shop", """
                {apiVersion: v1, kind: Service, metadata: {name: admin, annotations: {cloud.google.com/neg: '{"ingress":true}'}}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 9070}]}}
                ---
                {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: admin}, spec: {defaultBackend: {service: {name: admin, port: {number: 80}}}}}
                """);
        expect(site, "Blocked ProbeElsewhere");
    }

    @Test
    void anAuthProxysOwnProbeIsTheOneThatCounts() {
        Site site = web().podsLast()
                .port(80, 4180)
                .probe("/app", 8080)
                .workload(w -> w.sidecar(Container.named("proxy").declares(4180).probe("/ping", 4180)))
                .answers("4180/ping 4180/=>403 8080/app")
                .deploy();
        heal(site);
        assertThat(site.checkPath()).isEqualTo("/ping");
    }

    @Test
    void anAuthProxyWithoutAProbeGetsASuggestionAndNotTheAppsProbe() {
        Site site = web().port(80, 4180)
                .probe("/app", 8080)
                .workload(w -> w.sidecar(Container.named("proxy").declares(4180)))
                .answers("4180/=>403 4180/app 8080/app")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked ProbeElsewhere"))
                .contains("Give container proxy an HTTP readiness probe on port 4180");
    }

    @Test
    void aCheckThatSomeoneFixedByHandIsLeft() {
        Site site = web().probe("/", 8080)
                .answers("8080/=>301 8080/ping")
                .deploy()
                .editCheck("httpHealthCheck: {requestPath: /ping}");
        expectNoWrite(site, "Skipped ProbeRejected");
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void aProbeThatAnswers204IsNotWrittenAndWhatWouldPassIsNamed() {
        Site site = web().podsLast()
                .probe("/ready", 8080)
                .container(c -> c.with("livenessProbe: {httpGet: {path: /live, port: 8080}}"))
                .answers("8080/ready=>204 8080/live")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked ProbeRejected")).contains("answer 204", "/live answers 200");
    }

    @Test
    void aRedirectToHttpsIsNamedWithTheWaysOut() {
        Site site = web().port(80, 80)
                .probe("/", 80)
                .container(c -> c.declares(80, 443))
                .answers(App.of("tls:443/").on(80, "/", Reply.redirect(301, "https://shop.example.com/")))
                .deploy();
        assertThat(expectNoWrite(site, "Blocked ProbeRejected"))
                .contains("redirect to https://shop.example.com/", "app-protocols", "probesync.dev/path");
    }

    @Test
    void theQueryStringIsKept() {
        Site site = web().podsLast()
                .probe("/ping?verbose=true", 8080)
                .answers("8080/ping?verbose=true")
                .deploy();
        heal(site);
        assertThat(site.checkPath()).isEqualTo("/ping?verbose=true");
    }

    @Test
    void aProbeWithAnAuthorizationHeaderIsWrittenIfItPassesWithout() {
        Site site = web().probe("test/actuator/health", 8080)
                .container(c -> c.header("Authorization", "Bearer s3cret"))
                .answers("8080/test/actuator/health")
                .deploy();
        assertThat(expect(site, "Drifted ProbeHasHeaders PatchHealthCheck").toString())
                .doesNotContain("s3cret");
        heal(site);
        assertThat(site.checkPath()).isEqualTo("/test/actuator/health");
    }

    @Test
    void aProbeThatNeedsItsHeaderIsNotWrittenAndItsVariableIsExplained() {
        Site site = web().probe("/health", 8080)
                .container(c -> c.header("Authorization", "Bearer $TOKEN"))
                .answers("8080/health=>401")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked ProbeRejected"))
                .contains("Authorization", "never expanded")
                .doesNotContain("Bearer");
    }

    @Test
    void aHostHeaderInAnyLetterCaseIsPatchedIn() {
        Site site = needsHost();
        heal(site);
        assertThat(Json.text(Checks.block(site.check()), "host")).isEqualTo("shop.example.com");
    }

    @Test
    void aHostThatTheAppRequiresBlocksBackendConfigMode() {
        agent.mode = Settings.Mode.BACKENDCONFIG;
        assertThat(expectNoWrite(needsHost(), "Blocked HostNotSettable")).contains("--mode auto");
    }

    private Site needsHost() {
        return web().probe("/ready", 8080)
                .container(c -> c.header("host", "shop.example.com"))
                .answers("8080/ready@shop.example.com")
                .deploy();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "curl -f -H 'X-Key: s3cret' http://admin:s3cret@localhost:8080/status?token=s3cret | probesync.dev/path: /status.",
                "wget -qO- 127.0.0.1:9000/up                                                       | probesync.dev/path: /up and probesync.dev/port: \"9000\""
            })
    void anExecProbesUrlIsSuggestedWithoutItsCredentials(String command, String suggestion) {
        Site site = web().container(c -> c.execProbe("sh", "-c", command))
                .answers("8080/status 9000/up")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked ProbeNotHttp"))
                .contains(suggestion)
                .doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource({"tcp,ProbeNotHttp", "grpc,ProbeNotHttp", "none,NoProbe"})
    void withoutAnHttpProbeALivenessPathIsSuggestedAndNothingIsGuessed(String probe, String reason) {
        Site site = web().container(
                        c -> (probe.equals("tcp") ? c.tcpProbe(8080) : probe.equals("grpc") ? c.grpcProbe(8080) : c)
                                .with("livenessProbe: {httpGet: {path: /live, port: 8080}}"))
                .answers("8080/live")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked " + reason)).contains("probesync.dev/path: /live");

        annotate(site, "probesync.dev/path", "/live");

        site.awaitVisit(200);
    }

    @Test
    void aTimeoutAboveThePeriodIsCuredWithBothValues() {
        Site site = web().probe("/ready", 8080)
                .container(c -> c.timings(5, 10))
                .answers("8080/ready")
                .deploy();
        expect(site, "Drifted TimeoutExceedsPeriod ApplyBackendConfig AnnotateService");

        heal(site);

        assertThat(config(GENERATED).at("/spec/healthCheck").toString())
                .isEqualTo("{\"checkIntervalSec\":10,\"timeoutSec\":10}");
        expect(site, "InSync Matches");
    }

    @Test
    void aTimeoutAboveThePeriodGetsTheExactEditIfTheUserHasABackendConfig() {
        Site site = web().backendConfig("armor", "securityPolicy: {name: edge}")
                .probe("/ready", 8080)
                .container(c -> c.timings(5, 10))
                .answers("8080/ready")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked TimeoutExceedsPeriod"))
                .contains("BackendConfig shop/armor to {checkIntervalSec: 10, timeoutSec: 10}");
    }

    @Test
    void besideABackendConfigWithOnlyCloudArmorThePathIsPatched() {
        heal(web().backendConfig("armor", "securityPolicy: {name: edge}")
                .podsLast()
                .probe("/ready", 8080)
                .answers("8080/ready")
                .deploy());
        assertThat(writes).containsExactly("patch");
    }

    @Test
    void aPinnedPathIsSkippedWhileItWorksAndBlockedWithTheEditWhenItFails() {
        Site site = web().backendConfig("mine", "healthCheck: {requestPath: /livez}")
                .probe("/readyz", 8080)
                .answers("8080/livez 8080/readyz")
                .deploy();
        expectNoWrite(site, "Skipped PinnedByUser");

        site.workload().nowAnswers(App.of("8080/readyz"));

        assertThat(expectNoWrite(site, "Blocked PinnedByUser"))
                .contains("BackendConfig shop/mine to {requestPath: /readyz}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "false | {type: http}  | BackendConfigInvalid   | Set spec.healthCheck.type to HTTP.",
                "false | {type: TCP}   | BackendConfigInvalid   | stops the whole Ingress",
                "true  | {port: 8080}  | BackendConfigWrongPort | Remove spec.healthCheck.port."
            })
    void aBadHealthCheckBlockIsBlockedWithTheEdit(boolean instanceGroups, String block, String reason, String words) {
        Site site = web().backendConfig("mine", "healthCheck: " + block)
                .probe("/ready", 8080)
                .answers("8080/ready");
        assertThat(expectNoWrite((instanceGroups ? site.nodePort() : site).deploy(), "Blocked " + reason))
                .contains(words);
    }

    @Test
    void aNodePortBehindANegIsBlockedWithTheEdit() {
        Site site = web().service("spec: {type: NodePort}")
                .probe("/ready", 8080)
                .answers("8080/ready")
                .deploy();
        site.backendConfig(
                "mine",
                "healthCheck: {port: %d}"
                        .formatted(Json.num(
                                Json.items(gke.store().get(site.key()), "spec", "ports")
                                        .get(0),
                                "nodePort")));
        assertThat(expectNoWrite(site, "Blocked BackendConfigWrongPort")).contains("container port, 8080");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cloud.google.com/backend-config | {\"default\": \"mine\"           | BackendConfigAnnotationInvalid | true",
                "cloud.google.com/backend-config | {\"ports\": {\"8080\": \"mine\"}} | BackendConfigPortUnmatched     | false",
                "cloud.google.com/backend-config | {\"default\": \"absent\"}         | BackendConfigMissing           | true",
                "cloud.google.com/app-protocols  | {\"http\": \"https\"}             | AppProtocolsInvalid            | true",
                "cloud.google.com/neg            | {\"ingress\": false}              | NegRequired                    | true"
            })
    void aBadAnnotationIsBlockedAndSaysWhetherItStopsTheIngress(
            String key, String value, String reason, boolean stops) {
        userConfig("mine", "{healthCheck: {requestPath: /ready}}");
        Site site = web().probe("/ready", 8080).answers("8080/ready").deploy();
        annotate(site, key, value);

        assertThat(expectNoWrite(site, "Blocked " + reason).contains("stops the whole Ingress"))
                .isEqualTo(stops);
        assertThat(gke.ingress().failure("shop", "web").isPresent()).isEqualTo(stops);
    }

    @Test
    void theAnnotationOnTheIngressIsBlocked() {
        Site site = web().answers("8080/").deploy();
        gke.store().annotate(new Key(Kind.INGRESS, "shop", "web"), NAMING, "{\"default\":\"mine\"}");
        assertThat(expectNoWrite(site, "Blocked AnnotationOnIngress")).contains("Move it to Service shop/web");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gce   |              | web    | 80 | Blocked IngressClassIgnored",
                "      |              | absent | 80 | Blocked ServiceMissing",
                "      |              | web    | 81 | Blocked ServicePortMissing",
                "nginx |              | web    | 80 | ",
                "      | nginx        | absent | 80 | "
            })
    void whatGkeWillNotServeIsSaidAndOtherControllersAreIgnored(
            String className, String annotation, String service, int port, String row) {
        web().noFrontend().answers("8080/").deploy();
        gke.apply(
                "shop",
                "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {%s}}, spec: {%s defaultBackend: {service: {name: %s, port: {number: %d}}}}}"
                        .formatted(
                                annotation == null ? "" : "kubernetes.io/ingress.class: " + annotation,
                                className == null ? "" : "ingressClassName: " + className + ",",
                                service,
                                port));
        assertThat(agent.report().stream().map(World::row))
                .containsExactlyElementsOf(Stream.ofNullable(row).toList());
    }

    @Test
    void anInternalIngressWithoutANegIsBlocked() {
        expectNoWrite(web().nodePort().ingress("gce-internal").answers("8080/").deploy(), "Blocked NegRequired");
    }

    @Test
    void aSharedVpcsClosedFirewallIsNamed() {
        gke.compute().useSharedVpc();
        Site site = web().probe("/ready", 8080).answers("8080/ready").deploy();
        assertThat(expectNoWrite(site, "Blocked FirewallClosed"))
                .contains("host project", "tcp:8080 from 35.191.0.0/16");

        gke.admitProbers("allow-probers", "8080");
        site.awaitVisit(200);

        expect(site, "InSync Matches");
    }

    @Test
    void aNetworkPolicyWithoutGooglesRangesIsNamed() {
        networkPolicy("[{from: [{namespaceSelector: {}}]}]");
        Site site = web().probe("/ready", 8080).answers("8080/ready").deploy();
        assertThat(expectNoWrite(site, "Blocked NetworkPolicyBlocks"))
                .contains("NetworkPolicy strict", "35.191.0.0/16", "port: 8080");
    }

    @Test
    void nodesWithoutPodsUnderLocalTrafficPolicyAreNoFinding() {
        Site site = web().nodePort()
                .service("spec: {externalTrafficPolicy: Local}")
                .replicas(1)
                .probe("/ready", 8080)
                .answers("8080/ready")
                .deploy();
        assertThat(site.healthy()).isLessThan(gke.health().endpoints(site.backend()));
        expectNoWrite(site, "InSync Matches");
    }

    @Test
    void aToolThatStripsOurAnnotationWinsAfterThreeRevertsAndIsLeftNoManagementPath() {
        Site site = managementPort().deploy();
        heal(site);
        for (int i = 0; i < 3; i++) {
            assertThat(annotation(site, NAMING)).contains(GENERATED);
            annotate(site, NAMING, null);
            minutes(5);
        }

        assertThat(annotation(site, NAMING)).isEmpty();
        assertThat(Checks.summary(site.check())).contains("path=/ ", "USE_SERVING_PORT");
        assertThat(config(GENERATED)).isNull();
        assertThat(expect(site, "Blocked Reverted").diagnosis().message()).contains("probesync emit shop/web");
    }

    @Test
    void aServiceThatIsScaledToZeroGetsNoWrite() {
        Site site = drifted(App.of("8080/old 8080/new"));
        site.workload().scale(0).awaitRollout();
        expectNoWrite(site, "Skipped NoPods");
    }
}
