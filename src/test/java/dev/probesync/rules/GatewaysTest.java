package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Behind a Gateway: one HealthCheckPolicy for the Service, by the same rules. */
class GatewaysTest extends World {
    private static final String OURS = "HealthCheckPolicy probesync-web";

    private Site grafana() {
        return web().gateway().probe("/login", 8080).answers("8080/=>302 8080/login");
    }

    private void userPolicy(String name, String annotations, String path) {
        gke.apply(
                "shop",
                ("{apiVersion: networking.gke.io/v1, kind: HealthCheckPolicy, metadata: {name: %s, annotations: {%s}}, spec: {targetRef: {group: '', kind: Service, name: web},"
                                + " default: {logConfig: {enabled: true}, config: {type: HTTP, httpHealthCheck: {portSpecification: USE_SERVING_PORT, requestPath: %s}}}}}")
                        .formatted(name, annotations, path));
    }

    private JsonNode policy(String name) {
        return gke.store().get(Kind.HEALTH_CHECK_POLICY, "shop", name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gke-l7-global-external-managed", "gke-l7-rilb"})
    void aRouteGoesFrom503To200ThroughAPolicyAndNeverAPatch(String className) {
        Site site = web().gateway(className)
                .probe("/login", 8080)
                .container(c -> c.header("Host", "Shop.example.com"))
                .answers("8080/=>302 8080/login@shop.example.com")
                .deploy();
        assertThat(site.visit()).isEqualTo(503);
        expect(site, "Drifted GatewayDefault ApplyHealthCheckPolicy");

        heal(site);
        gke.resync();

        assertThat(writes).containsExactly(OURS);
        assertThat(Checks.summary(site.check()))
                .contains("path=/login host=shop.example.com", "interval=15 timeout=15");
        expect(site, "InSync Matches");
    }

    @Test
    void aRolloutIsFollowedAndCanBeUndone() {
        Site site = grafana().deploy();
        heal(site);
        site.takeFewestHealthy();
        site.probe("/ready", 9000).answers("8080/login 9000/ready");
        annotate(site, "probesync.dev/follow-port", "true");
        site.rollOut().awaitRollout();
        minutes(3);
        assertThat(port(site.check())).isEqualTo(9000);

        agent.once(site, Settings.Task.UNDO, false);
        minutes(5);

        assertThat(Checks.summary(site.check())).contains("path=/login", "USE_SERVING_PORT");
        assertThat(site.takeFewestHealthy()).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TCP", "GRPC"})
    void aTcpOrGrpcProbeIsFollowedOnlyForABackendThatIsDown(String type) {
        Site site = web().gateway()
                .container(c -> {
                    if (type.equals("TCP")) {
                        c.tcpProbe(8080);
                    } else {
                        c.grpcProbe(8080);
                    }
                })
                .answers(App.of("8080/").speaking(8080, App.Wire.GRPC))
                .deploy();
        expectNoWrite(site, "Skipped ProbeNotHttp");

        site.workload().nowAnswers(App.of("8080/=>415").speaking(8080, App.Wire.GRPC));
        minutes(15);

        assertThat(Json.text(site.check(), "type")).isEqualTo(type);
        assertThat(site.healthy()).isEqualTo(2);
        expect(site, "InSync Matches");
        assertThat(writes).containsExactly(OURS);
    }

    @Test
    void routedPortsThatNeedDifferentChecksAreBlocked() {
        Site site = web().gateway()
                .port(80, 8080)
                .port(81, 8081)
                .container(c -> c.declares(8080, 8081))
                .probe("/ready", 8080)
                .answers("8080/ready 8081/")
                .deploy();
        assertThat(expectNoWrite(site, "Blocked ChecksDisagree")).contains("Split the Service");
    }

    @Test
    void aUsersPolicyWinsEvenIfItComesLater() {
        Site site = grafana().answers("8080/=>302 8080/login 8080/mine").deploy();
        heal(site);
        userPolicy("mine", "", "/mine");
        minutes(3);

        assertThat(writes).containsExactly(OURS, "delete " + OURS);
        assertThat(site.checkPath()).isEqualTo("/mine");
        expect(site, "Skipped PinnedByUser");
    }

    @Test
    void aUsersFailingPolicyIsReportedWithTheEdit() {
        userPolicy("mine", "", "/gone");
        assertThat(expectNoWrite(grafana().deploy(), "Blocked PinnedByUser"))
                .contains("HealthCheckPolicy shop/mine", "requestPath: /login");
    }

    @Test
    void anAdoptedPolicyKeepsWhatIsNotItsCheck() {
        userPolicy("mine", "probesync.dev/adopt: 'true'", "/gone");
        heal(grafana().deploy());
        assertThat(writes).containsExactly("HealthCheckPolicy mine");
        assertThat(Json.flag(policy("mine"), "spec", "default", "logConfig", "enabled"))
                .isTrue();
    }

    @Test
    void twoPoliciesOfTheUsersAreConflicted() {
        userPolicy("first", "", "/login");
        userPolicy("second", "", "/login");
        assertThat(expectNoWrite(grafana().deploy(), "Blocked PolicyConflicted"))
                .contains("first, second");
    }

    @Test
    void aPolicyThatGkeFindsInvalidIsSurfaced() {
        userPolicy("mine", "", "/login");
        Site site = grafana().deploy();
        gke.store()
                .patch(
                        Key.of(policy("mine")),
                        Json.yaml("spec: {default: {checkIntervalSec: 2, timeoutSec: 9}}")
                                .get(0));
        expectNoWrite(site, "Blocked PolicyInvalid");
    }

    @Test
    void aRouteFromAnotherNamespaceCountsOnlyWithAGrant() {
        Site site =
                web().noFrontend().probe("/login", 8080).answers("8080/login").deploy();
        frontend("gateway.networking.k8s.io/v1", "gke-l7-global-external-managed", "edge");
        assertThat(expect(site, "Blocked ReferenceGrantMissing").down()).isTrue();

        gke.apply(
                "shop",
                "{apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: edge}, spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: edge}], to: [{group: '', kind: Service}]}}");
        agent.start();
        minutes(3);

        expect(site, "InSync Matches");
        assertThat(writes).containsExactly(OURS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"istio", "gke-l7-global-external-managed-mc"})
    void otherClassesAreIgnored(String className) {
        web().noFrontend().probe("/login", 8080).answers("8080/login").deploy();
        frontend("gateway.networking.k8s.io/v1", className, "shop");
        assertThat(agent.report()).isEmpty();
    }

    private void frontend(String apiVersion, String className, String namespace) {
        gke.apply(namespace, """
                {apiVersion: %s, kind: Gateway, metadata: {name: edge}, spec: {gatewayClassName: %s, listeners: [{name: http, protocol: HTTP, port: 80}]}}
                ---
                {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web}, spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{name: web, namespace: shop, port: 80}]}]}}
                """.formatted(apiVersion, className));
    }

    @Test
    void aServiceBehindBothGetsAPatchForTheIngressAndAPolicyForTheGateway() {
        Site site = grafana().ingress("gce").container(c -> c.declares()).deploy();
        heal(site);
        assertThat(writes).containsExactlyInAnyOrder("patch", OURS);
        assertThat(site.backends(80))
                .hasSize(2)
                .allMatch(backend -> gke.health().visit(backend) == 200);
    }

    @Test
    void computeModeLeavesAGatewayAlone() {
        agent.mode = Settings.Mode.COMPUTE;
        expectNoWrite(grafana().deploy(), "Blocked ModeForbids");
    }

    @Test
    void thePolicyGoesWithItsService() {
        Site site = grafana().deploy();
        heal(site);
        gke.store().delete(new Key(Kind.HTTP_ROUTE, "shop", "web"));
        gke.store().delete(site.key());
        minutes(2);
        assertThat(policy("probesync-web")).isNull();
    }
}
