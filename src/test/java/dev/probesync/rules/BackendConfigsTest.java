package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Failure;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute.Author;
import dev.probesync.sim.ingress.Flags;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Each rule for handling BackendConfigs, against the controller behaviour that forces it. */
class BackendConfigsTest extends World {
    private static final Key CONFIG = new Key(Kind.BACKEND_CONFIG, "shop", GENERATED);

    private Site moved() {
        Site site = managementPort().deploy();
        heal(site);
        writes.clear();
        site.takeFewestHealthy();
        return site;
    }

    @Test
    void itIsCreatedBeforeItIsNamedAndBelongsToNothing() {
        gke.store().listen(change -> {
            if (change.is(Kind.SERVICE)
                    && Json.annotation(change.object(), NAMING) != null
                    && Json.annotation(change.object(), NAMING).contains(GENERATED)) {
                assertThat(config(GENERATED)).isNotNull();
            }
        });
        heal(managementPort().service("metadata: {labels: {team: shop}}").deploy());

        JsonNode metadata = config(GENERATED).get("metadata");
        assertThat(metadata.propertyNames()).doesNotContain("ownerReferences", "finalizers");
        assertThat(metadata.get("labels").toString()).isEqualTo("{\"app.kubernetes.io/managed-by\":\"probesync\"}");
    }

    @Test
    void aMissingOneIsRecreatedAtOnceAndTheServiceTouched() {
        Site site = moved();
        gke.store().delete(CONFIG);
        gke.advance(Duration.ofSeconds(1));

        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web");
        minutes(15);
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
        assertThat(port(site.check())).isEqualTo(9000);
    }

    @Test
    void aMissingOneIsRecreatedWhoeverWroteTheAnnotationAndDespiteIgnore() {
        web().annotate("probesync.dev/ignore", "true")
                .annotate(NAMING, "{\"default\":\"" + GENERATED + "\"}")
                .answers("8080/")
                .deploy();
        assertThat(gke.ingress().failure("shop", "web")).isPresent();
        agent.start();
        minutes(1);
        assertThat(gke.ingress().failure("shop", "web")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aMissingOneIsRecreatedFromTheCheckThatWorksIfGkeHasMovedOnlyOneOfTwo(int failing) {
        Site site = managementPort().ingress("gce").ingress("gce-internal").deploy();
        heal(site);
        agent.stop();
        gke.ingress().stall();
        gke.store().delete(CONFIG);
        gke.compute()
                .patch(
                        Author.PERSON,
                        site.backends(80).get(failing).sibling("healthChecks"),
                        Json.yaml("httpHealthCheck: {requestPath: /gone}").get(0));
        annotate(site, "probesync.dev/ignore", "true");

        agent.repair(site);

        assertThat(Json.text(config(GENERATED), "spec", "healthCheck", "requestPath"))
                .isEqualTo("/health/ready");
    }

    @Test
    void aWithdrawalThatAUsersAnnotationOvertakesLeavesNoManagementPathBehind() {
        Site site = moved();
        gke.ingress().stall();
        site.probe("/ready", 8080)
                .answers("8080/ready 9000/health/ready")
                .rollOut()
                .awaitRollout();
        minutes(1);
        agent.stop();
        assertThat(config(GENERATED).at("/spec/healthCheck").toString()).isEqualTo("{\"requestPath\":\"/ready\"}");
        site.probe("/health/next", 9000)
                .answers("8080/ready 9000/health/ready 9000/health/next")
                .rollOut()
                .awaitRollout();
        userConfig("armor", "{securityPolicy: {name: edge}}");
        annotate(site, NAMING, "{\"default\":\"armor\"}");
        gke.ingress().resume();
        site.awaitVisit(502);

        heal(site);

        assertThat(Checks.summary(site.check())).contains("path=/ready ", "USE_SERVING_PORT");
        assertThat(config(GENERATED)).isNull();
    }

    @Test
    void aBackendThatWasDownWaitsForASlowFirewallAndIsNotRestored() {
        Site site = aged(managementPort()
                .answers(App.of("8080/=>404 9000/health/ready").blind())
                .deploy());
        gke.ingress().syncTakes(Duration.ofMinutes(3));
        agent.start();
        minutes(15);

        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web");
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void itIsNotDeletedIfAFreshReadShowsThatSomethingNamesIt() {
        Site site = moved();
        agent.hooks.fault = call -> {
            if (call.equals("list Service") && gke.store().get(Kind.SERVICE, "shop", "other") == null) {
                gke.put(
                        "shop",
                        Json.yaml(
                                        "{apiVersion: v1, kind: Service, metadata: {name: other, annotations: {%s: '{\"default\":\"%s\"}'}}, spec: {ports: [{port: 80}]}}"
                                                .formatted(NAMING, GENERATED))
                                .get(0));
            }
            return null;
        };
        gke.store().delete(new Key(Kind.INGRESS, "shop", "web"));
        gke.store().delete(site.key());
        minutes(5);

        assertThat(gke.store().get(Kind.SERVICE, "shop", "other")).isNotNull();
        assertThat(config(GENERATED)).isNotNull();

        agent.hooks.fault = call -> null;
        gke.store().delete(new Key(Kind.SERVICE, "shop", "other"));
        minutes(2);
        assertThat(config(GENERATED)).isNull();
    }

    @Test
    void aNewPortIsFollowedByATouchSoThatTheFirewallDoesNotLag() {
        Site site = moved();
        gke.ingress().resyncEvery(Duration.ofHours(1));

        assertThat(site.probe("/health/ready", 9001)
                        .answers("8080/=>404 9001/health/ready")
                        .rollOut()
                        .awaitRollout())
                .isLessThan(Duration.ofMinutes(2));

        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web");
        assertThat(site.takeFewestHealthy()).isPositive();
    }

    @Test
    void aTouchThatWasLostIsMadeUpFor() {
        Site site = moved();
        gke.ingress().resyncEvery(Duration.ofHours(1));
        agent.hooks.fault = call -> {
            if (call.equals("APPLY Service") && writes.size() == 1) {
                agent.hooks.fault = later -> null;
                throw new Hooks.Killed();
            }
            return null;
        };
        assertThat(site.probe("/health/ready", 9001)
                        .answers("8080/=>404 9001/health/ready")
                        .rollOut()
                        .awaitRollout())
                .isLessThan(Duration.ofMinutes(2));
        assertThat(site.takeFewestHealthy()).isPositive();
    }

    @ParameterizedTest
    @EnumSource(Flags.class)
    void backOnTheServingPortItStaysNamedSoThatGkeNeverResetsTheCheck(Flags flags) {
        gke.ingress().flags(flags);
        // The port is not declared, so a controller that recalculates resets the path to /.
        Site site = managementPort().container(c -> c.declares()).deploy();
        heal(site);
        writes.clear();
        site.takeFewestHealthy();
        gke.ingress().syncTakes(Duration.ofSeconds(90));

        site.probe("/ready", 8080)
                .answers("8080/ready 9000/health/ready")
                .rollOut()
                .awaitRollout();
        gke.advance(Duration.ofSeconds(45));
        assertThat(writes).as("no touch before the live check has moved").containsExactly("BackendConfig " + GENERATED);
        minutes(20);

        assertThat(writes).containsExactly("BackendConfig " + GENERATED);
        assertThat(gke.compute().writes())
                .noneMatch(write -> write.after() != null
                        && write.after().has("type")
                        && Checks.summary(write.after()).matches(".*path=/health/ready .*USE_SERVING_PORT.*"));
        assertThat(Checks.summary(site.check())).contains("path=/ready", "USE_SERVING_PORT");
        assertThat(site.takeFewestHealthy()).isPositive();
    }

    @Test
    void theFirstCheckIsTheWayBackOnceTheManagementPortHasGone() {
        gke.ingress().flags(Flags.RECALCULATE);
        Site site = managementPort().container(c -> c.declares()).deploy();
        heal(site);

        site.probe("/ready", 8080)
                .answers(App.of("8080/ 8080/ready").toGoogle(App.of("8080/")))
                .rollOut()
                .awaitRollout();
        minutes(20);

        assertThat(Checks.summary(site.check())).contains("path=/ ", "USE_SERVING_PORT");
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void aWorkingBackendGetsNoneWhileTheIngressFailsToSync() {
        Site site = followingItsPort();
        String ingress =
                "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}, rules: [{http: {paths: [{path: /x, pathType: Prefix, backend: {service: {name: %s, port: {number: 80}}}}]}}]}}";
        gke.apply("shop", ingress.formatted("absent"));
        assertThat(expectNoWrite(site, "Blocked IngressStalled")).contains("shop/absent");

        gke.apply("shop", ingress.formatted("web"));

        minutes(2);
        assertThat(port(site.check())).isEqualTo(9000);
    }

    @Test
    void aWarningForACauseThatOnlyGkeCanSeeHoldsWritesUntilItIsOld() {
        Site site = followingItsPort();
        gke.apply(
                "shop",
                "{apiVersion: v1, kind: Event, metadata: {name: web.1}, involvedObject: {kind: Ingress, name: web}, type: Warning, reason: Sync, message: Quota exceeded, lastTimestamp: '%s'}"
                        .formatted(gke.timeline().stamp()));
        assertThat(expect(site, "Blocked IngressStalled").diagnosis().message()).contains("Quota exceeded");
        agent.start();
        assertThat(gke.await("the move", Duration.ofHours(1), () -> port(site.check()) == 9000))
                .isBetween(Duration.ofMinutes(10), Duration.ofMinutes(13));
    }

    @Test
    void oneServesTheGlobalAndTheRegionalCheck() {
        Site site = managementPort().ingress("gce").ingress("gce-internal").deploy();
        heal(site);
        assertThat(site.backends(80))
                .hasSize(2)
                .allMatch(backend -> gke.health().visit(backend) == 200);
        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web");
    }

    @Test
    void noneIsWrittenIfItWouldBreakTheOtherCheck() {
        Site site = web().annotate("probesync.dev/follow-port", "true")
                .ingress("gce")
                .ingress("gce-internal")
                .probe("/ready", 9000)
                .answers(App.of("8080/")
                        .on(9000, ask -> ask.host().equals("internal.example.com") ? Reply.NOT_FOUND : Reply.OK))
                .deploy();
        gke.compute()
                .patch(
                        Author.PERSON,
                        site.backends(80).get(1).sibling("healthChecks"),
                        Json.yaml("httpHealthCheck: {host: internal.example.com}")
                                .get(0));
        expectNoWrite(site, "Skipped ProbeRejected");
    }

    @Test
    void responseHeadersThatWereSetByHandAreCarriedOver() {
        Site site = managementPort().deploy();
        agent.start();
        agent.hooks.fault = call -> call.equals("get Service") && writes.isEmpty() ? setHeaders(site) : null;
        site.awaitVisit(200);
        gke.resync();
        assertThat(Json.texts(gke.compute().get(site.backend()), "customResponseHeaders"))
                .containsExactly("X-Frame-Options:DENY");
    }

    @Test
    void responseHeadersThatDifferBlockIt() {
        Site site = managementPort().ingress("gce").ingress("gce-internal").deploy();
        setHeaders(site);
        expectNoWrite(site, "Blocked HeadersDiffer");
    }

    private Failure setHeaders(Site site) {
        gke.compute()
                .patch(
                        Author.PERSON,
                        site.backend(),
                        Json.obj("customResponseHeaders", List.of("X-Frame-Options:DENY")));
        return null;
    }

    @Test
    void aUsersBetaAnnotationIsUncoveredAtOnceWithNoManagementPathLeftBehind() {
        Site site = moved();
        userConfig("iap", "{securityPolicy: {name: edge}}");
        annotate(site, BETA_NAMING, "{\"default\":\"iap\"}");
        assertThat(expect(site, "Drifted AnnotationHidden ApplyBackendConfig")
                        .diagnosis()
                        .message())
                .contains("IAP");

        gke.advance(Duration.ofSeconds(10));
        assertThat(annotation(site, NAMING)).isEmpty();
        minutes(5);

        assertThat(Checks.summary(site.check())).contains("path=/ ", "USE_SERVING_PORT");
        assertThat(config(GENERATED)).isNull();
        assertThat(expect(site, "Blocked NeedsUserEdit").diagnosis().message())
                .contains("shop/iap to {type: HTTP, port: 9000, requestPath: /health/ready}");
    }

    @Test
    void aUsersBetaConfigThatSetsTheCheckTakesOverWithoutAGap() {
        Site site = moved();
        userConfig("mine", "{healthCheck: {port: 9000, requestPath: /health/ready}}");
        annotate(site, BETA_NAMING, "{\"default\":\"mine\"}");
        minutes(5);
        assertThat(writes).containsExactly("Service web", "delete BackendConfig " + GENERATED);
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void aBetaNameThatWouldDangleIsNotUncovered() {
        Site site = moved();
        annotate(site, BETA_NAMING, "{\"default\":\"absent\"}");
        expectNoWrite(site, "Blocked AnnotationHidden");
    }

    @ParameterizedTest
    @ValueSource(strings = {NAMING, BETA_NAMING})
    void aUsersAnnotationForAnyPortIsNeverRepointedOrHidden(String key) {
        userConfig("iap", "{securityPolicy: {name: edge}}");
        Site site = managementPort()
                .unroutedPort(81, 8081)
                .annotate(key, "{\"ports\":{\"81\":\"iap\"}}")
                .deploy();
        expectNoWrite(site, "Blocked NeedsUserEdit");
    }

    @Test
    void everyApplyCarriesAllOurAnnotations() {
        Site site = managementPort()
                .port(80, 8080)
                .port(81, 8081)
                .container(c -> c.declares(8080, 8081))
                .answers("8080/=>404 8081/=>404 9000/health/ready")
                .deploy();
        heal(site);
        assertThat(annotation(site, NAMING))
                .isEqualTo("{\"ports\":{\"80\":\"probesync-web-80\",\"81\":\"probesync-web-81\"}}");
        assertThat(annotation(site, "probesync.dev/touched")).matches("80=\\d+,81=\\d+");
    }

    @Test
    void aFieldThatItSetsChangesOnlyThroughIt() {
        Site site = moved();
        site.probe("/health/next", 9000)
                .answers("8080/=>404 9000/health/next")
                .rollOut()
                .awaitRollout();
        assertThat(writes).containsExactly("BackendConfig " + GENERATED);
    }

    @Test
    void theHostIsPatchedOnlyAfterGkeHasAppliedThePort() {
        gke.ingress().syncTakes(Duration.ofSeconds(30));
        Site site = managementPort()
                .container(c -> c.header("Host", "shop.example.com"))
                .answers("8080/=>404 9000/health/ready@shop.example.com")
                .deploy();
        expect(site, "Drifted ManagementPort ApplyBackendConfig AnnotateService PatchHealthCheck");
        heal(site);
        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web", "patch");
        assertThat(port(gke.compute().writes(Author.AGENT).get(0).before())).isEqualTo(9000);
    }

    @Test
    void anAdoptedOneHandsOverItsHealthCheckBlockAndNothingElse() {
        Site site = managementPort()
                .backendConfig("mine", "{securityPolicy: {name: edge}, healthCheck: {type: TCP, checkIntervalSec: 20}}")
                .deploy();
        userConfig("mine", "{securityPolicy: {name: edge}, healthCheck: {requestPath: /gone, checkIntervalSec: 20}}");
        gke.store().annotate(new Key(Kind.BACKEND_CONFIG, "shop", "mine"), "probesync.dev/adopt", "true");
        heal(site);

        assertThat(config("mine").get("spec"))
                .isEqualTo(Json.yaml(
                                "{securityPolicy: {name: edge}, healthCheck: {type: HTTP, port: 9000, requestPath: /health/ready, checkIntervalSec: 20}}")
                        .get(0));
        assertThat(config("mine").get("metadata").has("labels")).isFalse();
        assertThat(annotation(site, NAMING)).isEqualTo("{\"default\":\"mine\"}");
    }

    @Test
    void anAdoptedOneThatGovernsOtherBackendsIsLeft() {
        Site site = managementPort().backendConfig("mine", "{}").deploy();
        gke.site("shop", "other")
                .annotate(NAMING, "{\"default\":\"mine\"}")
                .answers("8080/")
                .deploy();
        gke.store().annotate(new Key(Kind.BACKEND_CONFIG, "shop", "mine"), "probesync.dev/adopt", "true");
        expectNoWrite(site, "Blocked SharedConfig");
    }

    @Test
    void aNodePortInItIsFollowedWhenTheServiceMovesToANeg() {
        Site site = managementPort().nodePort().unroutedPort(9000, 9000).deploy();
        heal(site);
        annotate(site, "cloud.google.com/neg", "{\"ingress\":true}");
        minutes(5);
        assertThat(Json.num(config(GENERATED), "spec", "healthCheck", "port")).isEqualTo(9000);
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void aPathThatAStalledGkeDoesNotApplyIsPatchedIn() {
        Site site = moved();
        gke.ingress().stall();

        Duration took = site.probe("/health/next", 9000)
                .answers("8080/=>404 9000/health/next")
                .rollOut()
                .awaitRollout();

        assertThat(took).isLessThan(Duration.ofMinutes(2));
        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "patch");
    }

    @Test
    void aChangeThatGkeHasYetToApplyIsPulledBackWhenTheProbeReturns() {
        agent.mode = Settings.Mode.BACKENDCONFIG;
        Site site = moved();
        gke.ingress().stall();
        site.probe("/health/next", 9000).answers("8080/=>404 9000/health/next").rollOut();
        minutes(1);
        site.workload().undo().awaitRollout();
        minutes(1);
        gke.ingress().resume();
        minutes(5);
        assertThat(site.checkPath()).isEqualTo("/health/ready");
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void backendConfigModeNeverWritesToCompute() {
        agent.mode = Settings.Mode.BACKENDCONFIG;
        Site site = web().podsLast().probe("/ready", 8080).answers("8080/ready").deploy();
        heal(site);
        assertThat(writes).containsExactly("BackendConfig " + GENERATED, "Service web");
        assertThat(config(GENERATED).at("/spec/healthCheck").toString()).isEqualTo("{\"requestPath\":\"/ready\"}");
    }

    @Test
    void computeModeNeverWritesAnObject() {
        agent.mode = Settings.Mode.COMPUTE;
        expectNoWrite(managementPort().deploy(), "Blocked ModeForbids");
    }
}
