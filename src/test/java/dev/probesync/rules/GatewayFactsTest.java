package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.cli.Cli;
import dev.probesync.model.Edit;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.ingress.Negs;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What GKE's Gateway controller does that its Ingress controller does not. */
class GatewayFactsTest extends World {
    private static final String POLICY = """
            {apiVersion: networking.gke.io/v1, kind: HealthCheckPolicy, metadata: {name: mine, annotations: {%s}}, spec: {
              targetRef: {group: '', kind: Service, name: %s},
              default: {checkIntervalSec: 10, config: {type: HTTP, httpHealthCheck: {requestPath: %s}}}}}
            """;
    private static final String ROUTE =
            "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: %s}, spec: {parentRefs: [{name: web}], rules: [%s]}}";

    private Site down() {
        return web().gateway().probe("/login", 8080).answers("8080/=>302 8080/login");
    }

    private void addInvalidRoute() {
        gke.apply(
                "shop",
                ROUTE.formatted("redirect", "{filters: [{type: RequestRedirect, requestRedirect: {port: 443}}]}"));
    }

    private void removeInvalidRoute() {
        gke.store().delete(new Key(Kind.HTTP_ROUTE, "shop", "redirect"));
        minutes(6);
    }

    @Test
    void aWorkingBackendWaitsForAStalledGateway() {
        Site site = aged(down().answers("8080/ 8080/login").deploy());
        addInvalidRoute();

        assertThat(expectNoWrite(site, "Blocked IngressStalled"))
                .contains("Gateway shop/web", "Programmed=False", "GWCER104");

        removeInvalidRoute();
        assertThat(site.checkPath()).isEqualTo("/login");
    }

    @Test
    void aBackendThatIsDownGetsItsPolicyDespiteTheStall() {
        Site site = down().deploy();
        addInvalidRoute();
        agent.start();
        minutes(3);

        assertThat(writes).containsExactly("HealthCheckPolicy probesync-web");
        assertThat(site.visit()).isEqualTo(503);
        expect(site, "Blocked IngressStalled");

        removeInvalidRoute();
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void theRouteTellsOfAStallWhereTheGatewayIsNotInView() {
        addInvalidRoute();
        Site site = down().deploy();
        gke.gateway().stall();
        gke.store().delete(new Key(Kind.GATEWAY, "shop", "web"));

        assertThat(expect(site, "Blocked IngressStalled").diagnosis().cause()).contains("Reconciled=False", "GWCER104");
    }

    @Test
    void aPolicyThatSetsOnlyTheIntervalIsValid() {
        String manifests = Cli.GRAFANA.substring(Cli.GRAFANA.indexOf("---"))
                + "\n---\n{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: web}, spec: {gatewayClassName: gke-l7-rilb, listeners: [{name: http, protocol: HTTP, port: 80}]}}"
                + "\n---\n" + ROUTE.formatted("web", "{backendRefs: [{name: grafana, port: 80}]}")
                + "\n---\n" + POLICY.formatted("", "grafana", "/login");

        JsonNode backend = new Cli()
                .stdin(manifests)
                .run("report", "-f", "-", "-o", "json")
                .json()
                .at("/backends/0");

        assertThat(Json.text(backend, "state")).isEqualTo("InSync");
        assertThat(Stream.of("intervalSec", "timeoutSec", "healthyThreshold", "unhealthyThreshold")
                        .map(field -> Json.num(backend, "current", field)))
                .containsExactly(10, 5, 2, 2);
    }

    @Test
    void anAdoptedPolicyKeepsItsTimingsAndItsSilence() {
        gke.apply("shop", POLICY.formatted("probesync.dev/adopt: 'true'", "web", "/gone"));
        Site site = down().deploy();

        heal(site);

        assertThat(Checks.summary(site.check())).contains("path=/login", "interval=10 timeout=5 healthy=2 unhealthy=2");
        assertThat(Json.flag(site.check(), "logConfig", "enable")).isFalse();
    }

    @Test
    void aGeneratedOrEmittedPolicyKeepsTheTimingsAndTheLogging() {
        Site site = down().deploy();
        assertThat(((Edit.Policy) agent.emit(site).get(0)).check().policyFields())
                .containsKey("logConfig")
                .containsEntry("timeoutSec", 15);

        heal(site);

        assertThat(Checks.summary(site.check()))
                .contains("path=/login", "interval=15 timeout=15 healthy=1 unhealthy=2");
        assertThat(Json.flag(site.check(), "logConfig", "enable")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"storefront", "store-front"})
    void aNegWithACustomNameIsFound(String name) {
        Site site = down().annotate(Negs.REQUEST, "{\"exposed_ports\":{\"80\":{\"name\":\"" + name + "\"}}}")
                .deploy();
        assertThat(gke.compute().get(site.backend()).toString()).contains("/networkEndpointGroups/" + name);

        heal(site);

        expect(site, "InSync Matches");
    }

    @Test
    void aNegOfThatNameInAnotherZoneIsAnotherClusters() {
        Site site = down().annotate(Negs.REQUEST, "{\"exposed_ports\":{\"80\":{\"name\":\"storefront\"}}}")
                .deploy();
        gke.gateway().stall();
        annotate(
                site,
                Negs.STATUS,
                "{\"network_endpoint_groups\":{\"80\":\"storefront\"},\"zones\":[\"europe-west1-b\"]}");

        expectNoWrite(site, "Pending NotProvisioned");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{backendRefs: [{name: web, port: 80}], filters: [%s]}",
                "{backendRefs: [{name: web, port: 80, filters: [%s]}]}"
            })
    void theTargetOfAMirrorIsABackend(String rule) {
        web().gateway().probe("/", 8080).answers("8080/").deploy();
        Site mirror = gke.site("shop", "mirror")
                .noFrontend()
                .probe("/login", 8080)
                .answers("8080/login")
                .deploy();
        gke.apply(
                "shop",
                ROUTE.formatted(
                        "web",
                        rule.formatted(
                                "{type: RequestMirror, requestMirror: {backendRef: {name: mirror, port: 80}}}")));

        heal(mirror);

        assertThat(writes).containsExactly("HealthCheckPolicy probesync-mirror");
    }
}
