package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Edit;
import dev.probesync.model.Failure;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute.Author;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.health.Health;
import dev.probesync.sim.ingress.Flags;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Ask;
import dev.probesync.sim.pod.Reply;
import dev.probesync.sync.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Ways in which a backend can end worse off than without probesync. Each is judged by what serves and what was written. */
class PromiseTest extends World {
    private static final App BOTH = App.of("8080/old 8080/new");

    /** An allow list that admits the cluster to the new path, and not Google. */
    private static final App MISLEADING = BOTH.toGoogle(App.of("8080/old 8080/new=>403"));

    /** The old path admits only Google, and the new one only the cluster. */
    private static final App CROSSED = App.of("8080/old=>403 8080/new").toGoogle(App.of("8080/old 8080/new=>403"));

    /** Two thresholds to fail, the way back within 15 s, and one probe to pass. */
    private static final Duration RESTORE = Duration.ofSeconds(15 + 15 + 1);

    /** GKE's check is the root, which works. probesync has moved it to the probe's path. */
    private Site followed(App app) {
        Site site = aged(web().container(c -> c.declares())
                .probe("/healthz", 8080)
                .answers(app)
                .deploy());
        heal(site);
        assertThat(site.checkPath()).isEqualTo("/healthz");
        writes.clear();
        site.takeFewestHealthy();
        return site;
    }

    private int serving(Site site) {
        return (int) gke.health().traffic(site.backend()).stream()
                .filter(Health.Traffic::healthy)
                .filter(endpoint -> gke.network()
                                .peek(endpoint.address(), Ask.byAgent("TCP", 8080, "", ""))
                                .status()
                        == 200)
                .count();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "exec", "204"})
    void aRollbackToARevisionWithNoUsableProbeGetsTheFirstCheckBack(String probe) {
        Site site = followed(App.of("8080/ 8080/healthz"));
        site.container(c -> {
            switch (probe) {
                case "none" -> c.noProbe();
                case "exec" -> c.execProbe("true");
                default -> c.probe("/ping", 8080);
            }
        });

        assertThat(site.answers("8080/ 8080/ping=>204").rollOut().awaitRollout())
                .isLessThan(Duration.ofMinutes(2));
        minutes(30);

        assertThat(site.checkPath()).isEqualTo("/");
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void aHostThatWeWroteGoesWithTheProbeThatSentIt() {
        Site site = aged(web().container(c -> c.declares().header("Host", "v2.example.com"))
                .probe("/", 8080)
                .answers("8080/")
                .deploy());
        heal(site);
        assertThat(Checks.summary(site.check())).contains("host=v2.example.com");
        site.takeFewestHealthy();

        site.container(c -> c.noProbe().probe("/", 8080))
                .answers(App.serving(8080, ask -> ask.host().equals("v2.example.com") ? Reply.NOT_FOUND : Reply.OK))
                .rollOut()
                .awaitRollout();
        minutes(5);

        assertThat(Checks.summary(site.check())).doesNotContain("v2.example.com");
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void aSecondDeploymentWithAnotherProbeServesAsItWouldUnderTheFirstCheck() {
        Site site = followed(App.of("8080/ 8080/healthz"));

        site.canary("other")
                .replicas(4)
                .probe("/ready", 8080)
                .answers("8080/ 8080/ready")
                .rollOut();
        minutes(1);

        assertThat(site.healthy()).isEqualTo(6);
    }

    @Test
    void aReleaseThatMovesThePortAndForgetsTargetPortLeavesThePodsThatServe() {
        Site site = aged(web().probe("/ready", 8080).answers("8080/ready").deploy());
        agent.start();

        site.probe("/ready", 9090).answers("9090/ready").rollOut();
        minutes(9);

        assertThat(writes).isEmpty();
        assertThat(serving(site)).isEqualTo(2);
        assertThat(expect(site, "Blocked TargetPortClosed").diagnosis().message())
                .contains("refuse connections on port 8080");
    }

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "TUNNEL"})
    void aWrongTargetPortIsNotHiddenBehindAGreenCheck(Evidence.ProbePath probePath) {
        agent.probePath = probePath;
        Site site = aged(web().probe("/ready", 3000).answers("3000/ready").deploy());

        expectNoWrite(site, "Blocked TargetPortClosed");
        assertThat(agent.emit(site)).singleElement().isInstanceOf(Edit.Note.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"canary: {steps: [{setWeight: 50}, {analysis: {}}]}", "blueGreen: {activeService: web}"})
    void anArgoCanaryOrPreviewNeverCostsTheStablePodsUntilItIsPromoted(String strategy) {
        Site site = aged(web().replicas(0).probe("/old", 8080).deploy());
        String container =
                "{name: app, image: '%s', ports: [{containerPort: 8080}], readinessProbe: {httpGet: {path: %s, port: 8080}}}";
        String stable = container.formatted(gke.image(App.of("8080/old")), "/old");
        String canary = container.formatted(gke.image(App.of("8080/new")), "/new");
        String rollout =
                "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: argo}, spec: {strategy: {%s}, template: {spec: {containers: [%s]}}}}"
                        .formatted(strategy, canary);
        Key key = Key.of(gke.put("shop", Json.yaml(rollout).get(0)));
        gke.store()
                .patchStatus(
                        key,
                        Json.obj(
                                "phase",
                                "Progressing",
                                "stableRS",
                                "aaa",
                                "currentPodHash",
                                "bbb",
                                "currentStepIndex",
                                1));
        site.editCheck("httpHealthCheck: {requestPath: /old}");
        for (int i = 0; i < 8; i++) {
            gke.apply(
                    "shop",
                    "{apiVersion: v1, kind: Pod, metadata: {name: argo-%d, labels: {app: web, rollouts-pod-template-hash: %s}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: argo-%<s, uid: u, controller: true}]}, spec: {nodeName: gke-demo-node-a, containers: [%s]}}"
                            .formatted(i, i < 4 ? "aaa" : "bbb", i < 4 ? stable : canary));
        }

        expectNoWrite(site, "Pending RolloutPaused");
        assertThat(site.healthy()).isEqualTo(4);

        gke.store().patchStatus(key, Json.obj("stableRS", "bbb"));
        minutes(1);
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void whenTheNewPodsBeginToAnswer503AfterTheSwitchTheOldOnesServeAgainAtOnce() {
        Site site = aged(web().replicas(3)
                .workload(w -> w.rolling(2, 0))
                .probe("/old", 8080)
                .answers("8080/old")
                .deploy());
        agent.start();
        site.takeFewestHealthy();
        site.probe("/new", 8080).answers("8080/new").rollOut();
        gke.await("the switch", Duration.ofMinutes(1), () -> site.checkPath().equals("/new"));

        site.workload().nowAnswers(App.of("8080/new=>503"));
        minutes(5);

        assertThat(site.takeFewestHealthy()).isEqualTo(3);
    }

    @Test
    void aCheckThatAdmitsOnlyGoogleIsWorkingAndOnlyFailingLeavesIt() {
        agent.onlyFailing = true;
        expectNoWrite(drifted(CROSSED), "Skipped NotFailing");
    }

    @Test
    void aCheckThatAdmitsOnlyGoogleIsRestoredAlthoughThePodsForbidUs() {
        Site site = drifted(CROSSED);
        agent.start();
        site.awaitVisit(502);

        assertThat(site.awaitVisit(200)).isLessThan(RESTORE);
        minutes(60);
        assertThat(writes).containsExactly("patch", "patch");
    }

    @Test
    void aLossOfSevenEndpointsInEightIsRestored() {
        Site site = aged(web().replicas(8).probe("/old", 8080).answers(BOTH).deploy());
        site.workload().pods().stream().skip(1).forEach(pod -> gke.kubelet().run(Key.of(pod), MISLEADING));
        annotate(site, "probesync.dev/path", "/new");
        agent.start();
        gke.await("the loss", Duration.ofMinutes(1), () -> site.healthy() == 1);

        assertThat(gke.await("all eight", Duration.ofMinutes(9), () -> site.healthy() == 8))
                .isLessThan(RESTORE);
        minutes(60);
        assertThat(writes).containsExactly("patch", "patch");
    }

    @ParameterizedTest
    @ValueSource(ints = {70, 400})
    void aBadWriteIsRestoredHoweverLateTheProbersTakeItUp(int seconds) {
        Site site = drifted(MISLEADING);
        gke.health().probersLate(Duration.ofSeconds(seconds));
        agent.start();
        site.awaitVisit(502);

        assertThat(gke.await(
                        "the way back",
                        Duration.ofMinutes(9),
                        () -> site.checkPath().equals("/old")))
                .isLessThanOrEqualTo(Duration.ofSeconds(seconds < 120 ? 15 : 60 + 135 + 15));
        minutes(60);
        assertThat(site.healthy()).isEqualTo(2);
    }

    @Test
    void aBadWriteIsRestoredAlthoughReadinessBlinksEveryMinute() {
        Site site = drifted(MISLEADING);
        agent.start();
        for (int minute = 0; minute < 2; minute++) {
            gke.advance(Duration.ofSeconds(20));
            site.workload().nowAnswers(MISLEADING.unready());
            gke.advance(Duration.ofSeconds(5));
            site.workload().nowAnswers(MISLEADING);
            gke.advance(Duration.ofSeconds(35));
        }

        assertThat(site.checkPath()).isEqualTo("/old");
    }

    @Test
    void aBadWriteIsRestoredAlthoughANodesClockIsAhead() {
        gke.kubelet().clockAhead(Duration.ofHours(1));
        Site site = drifted(MISLEADING);
        agent.start();
        site.awaitVisit(502);

        assertThat(site.awaitVisit(200)).isLessThan(RESTORE);
    }

    private void replaceTheIngressBeforeGkeNotices() {
        gke.ingress().stall();
        Key key = new Key(Kind.INGRESS, "shop", "web");
        JsonNode spec = gke.store().get(key).get("spec");
        gke.store().delete(key);
        gke.advance(Duration.ofSeconds(3));
        gke.put("shop", Kind.INGRESS.object("shop", "web").set("spec", spec));
        gke.ingress().resume();
    }

    @Test
    void aBadWriteIsRestoredAlthoughTheIngressIsReplaced() {
        Site site = drifted(MISLEADING);
        agent.start();
        gke.advance(Duration.ofSeconds(5));
        replaceTheIngressBeforeGkeNotices();
        site.awaitVisit(502);

        assertThat(site.awaitVisit(200)).isLessThan(RESTORE);
    }

    @Test
    void anUndoOutlivesAReplacedIngress() {
        Site site = drifted(BOTH);
        heal(site);
        agent.once(site, Settings.Task.UNDO, false);

        replaceTheIngressBeforeGkeNotices();
        minutes(15);

        assertThat(site.checkPath()).isEqualTo("/old");
    }

    @Test
    void anImageBumpDoesNotRepeatTheOutage() {
        Site site = drifted(MISLEADING);
        agent.start();
        minutes(5);
        site.takeFewestHealthy();

        for (int deploy = 0; deploy < 3; deploy++) {
            site.answers(MISLEADING).rollOut().awaitRollout();
            minutes(30);
        }

        assertThat(writes).containsExactly("patch", "patch");
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    void aPathThatPassesByChanceIsNotAskedUntilLucky(int failsOneIn) {
        Random random = new Random(1);
        Site site = drifted(BOTH.on(
                8080,
                ask -> ask.path().equals("/new") && random.nextInt(failsOneIn) == 0
                        ? Reply.redirect(302, "/login")
                        : Reply.OK));
        agent.start();

        minutes(600);

        assertThat(writes).isEmpty();
        assertThat(site.healthy()).isEqualTo(2);
    }

    @Test
    void afterAFailureAPathMustBeCleanForTenMinutes() {
        Site site = drifted(App.of("8080/old"));
        agent.start();
        minutes(2);
        site.workload().nowAnswers(BOTH);

        assertThat(gke.await("the write", Duration.ofHours(1), () -> !writes.isEmpty()))
                .isBetween(Duration.ofMinutes(9), Duration.ofMinutes(12));
    }

    @Test
    void aCheckThatABackendServiceMadeElsewhereReusesIsLeft() {
        Site site = drifted(BOTH);
        Site other = gke.site("shop", "other").answers("8080/ 8080/old").deploy();
        Ref theirs = Ref.backend(Ref.GLOBAL, "made-by-hand");
        ObjectNode service = gke.compute().get(other.backend()).deepCopy();
        service.put("description", "")
                .set(
                        "healthChecks",
                        Json.tree(List.of(site.backend().sibling(Ref.CHECKS).link())));
        gke.compute().put(Author.PERSON, theirs, service);

        assertThat(expectNoWrite(site, "Skipped CheckShared")).contains("made-by-hand");
        assertThat(gke.health().healthy(theirs)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHarmlessWarningHoldsNoWriteUp(boolean working) {
        Site site = working ? followingItsPort() : managementPort().deploy();
        gke.ingress().warnAboutTls("shop", "web");
        gke.ingress().warnAboutNeg("shop", "web");

        agent.start();
        gke.advance(Duration.ofSeconds(20));

        assertThat(port(site.check())).isEqualTo(9000);
    }

    @Test
    void aBackendThatIsDownNeverWaitsForAStall() {
        Site site = managementPort().deploy();
        gke.apply(
                "shop",
                "{apiVersion: v1, kind: Event, metadata: {name: web.1}, involvedObject: {kind: Ingress, name: web}, type: Warning, reason: Sync, message: Quota exceeded, lastTimestamp: '%s'}"
                        .formatted(gke.timeline().stamp()));
        agent.start();

        assertThat(site.awaitVisit(200)).isLessThan(Duration.ofSeconds(30));
    }

    @Test
    void whenOurNameMakesWayForTheUsersGkeDoesNotResetTheCheckLater() {
        gke.ingress().flags(Flags.RECALCULATE);
        Site site = managementPort().container(c -> c.declares()).deploy();
        heal(site);
        site.probe("/ready", 8080).answers("8080/ready").rollOut().awaitRollout();
        minutes(5);
        agent.stop();
        userConfig("iap", "{securityPolicy: {name: edge}}");
        annotate(site, BETA_NAMING, "{\"default\":\"iap\"}");
        gke.settle();
        gke.ingress().syncTakes(Duration.ofSeconds(100));
        site.takeFewestHealthy();

        agent.repair(site);
        minutes(30);

        assertThat(annotation(site, NAMING)).isEmpty();
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"8080/,9001", "8080/=>404,9000"})
    void betweenTwoManagementPortsTheOldOneNeverClosesUnderAWorkingCheck(String root, int endsOn) {
        Site site = aged(web().ingress("gce")
                .ingress("gce-internal")
                .annotate("probesync.dev/follow-port", "true")
                .probe("/ready", 9000)
                .answers(root + " 9000/ready")
                .deploy());
        heal(site);
        gke.ingress().syncTakes(Duration.ofSeconds(60));
        site.backends(80).forEach(gke.health()::takeFewestHealthy);

        site.probe("/ready", 9001).answers(root + " 9000/ready 9001/ready").rollOut();
        minutes(20);

        assertThat(port(site.check())).isEqualTo(endsOn);
        assertThat(site.backends(80)).allMatch(backend -> gke.health().takeFewestHealthy(backend) > 0);
    }

    @Test
    void aCommandBeginsNoChangeToAWorkingBackendThatItCannotWatchToItsEnd() {
        Site site = drifted(BOTH);

        assertThat(row(agent.command(site, Duration.ofMinutes(2))
                        .get()
                        .findings()
                        .get(0)))
                .isEqualTo("Blocked CannotWatch");
        assertThat(writes).isEmpty();
    }

    @Test
    void aCommandThatMeetsItsTimeoutTakesBackWhatIsUnconfirmed() {
        Site site = aged(followingItsPort());
        gke.ingress().stall();
        Supplier<Outcome> repair = agent.command(site, Duration.ofMinutes(5));
        assertThat(repair.get().done()).hasSize(1);

        minutes(5);
        assertThat(row(repair.get().findings().get(0))).isEqualTo("Blocked CannotWatch");
        gke.ingress().resume();
        minutes(5);

        assertThat(Checks.summary(site.check())).contains("path=/ ", "USE_SERVING_PORT");
    }

    @Test
    void aGatewayBackendThatLosesEveryEndpointIsNoLongerReady() {
        Site site = web().gateway().probe("/", 8080).answers("8080/").deploy();
        heal(site);

        site.workload().nowAnswers(App.of("8080/").toGoogle(App.SILENT));
        minutes(2);

        assertThat(gke.store()
                        .get(Kind.of("probesync.dev/v1alpha1", "HealthCheckSync"), "shop", "web")
                        .at("/status/conditions/0/status")
                        .asString())
                .isEqualTo("False");
    }

    @Test
    void aGeneratedBackendConfigGoesWithItsServicePort() {
        Site site = managementPort().deploy();
        heal(site);

        gke.store()
                .patch(
                        site.key(),
                        Json.yaml("spec: {ports: [{name: http, port: 81, targetPort: 8080}]}")
                                .get(0));
        gke.store()
                .patch(
                        new Key(Kind.INGRESS, "shop", "web"),
                        Json.yaml("spec: {defaultBackend: {service: {port: {number: 81}}}}")
                                .get(0));
        minutes(5);

        assertThat(config(GENERATED)).isNull();
        assertThat(annotation(site, NAMING)).isEqualTo("{\"ports\":{\"81\":\"probesync-web-81\"}}");
    }

    @Test
    void aCheckThatSendsTrafficToAnUnreadyPodIsLeftIfTheFirstCheckWouldNot() {
        Site site =
                aged(web().probe("/ready", 8080).answers("8080/ready 8080/live").deploy());
        agent.start();
        site.probe("/live", 8080).answers("8080/ready 8080/live").rollOut().awaitRollout();
        minutes(4);
        site.container(c -> c.execProbe("true"))
                .answers("8080/ready 8080/live")
                .rollOut()
                .awaitRollout();
        assertThat(site.checkPath()).isEqualTo("/live");

        gke.kubelet()
                .run(
                        Key.of(site.workload().pods().get(0)),
                        App.of("8080/ready=>503 8080/live").unready());
        gke.advance(Duration.ofSeconds(35));

        assertThat(site.healthy()).isEqualTo(1);
    }

    @Test
    void anApplicationThatSaysItIsNotReadyIsObeyed() {
        Site site = followed(App.of("8080/ 8080/healthz"));

        site.workload().nowAnswers(App.of("8080/ 8080/healthz=>503"));
        minutes(1);
        site.workload().nowAnswers(App.of("8080/ 8080/healthz=>503").unready());
        minutes(30);

        assertThat(writes).isEmpty();
    }

    @Test
    void withPublishNotReadyAddressesUnreadyPodsCount() {
        Site site = aged(web().service("spec: {publishNotReadyAddresses: true}")
                .container(c -> c.declares())
                .probe("/ready", 8080)
                .answers("8080/ 8080/ready")
                .deploy());
        gke.kubelet()
                .run(
                        Key.of(site.workload().pods().get(0)),
                        App.of("8080/ 8080/ready=>503").unready());

        agent.start();
        minutes(10);

        assertThat(site.healthy()).isEqualTo(2);
    }

    @Test
    void aBlipOfFortySecondsIsNoReasonToLeaveACheckThatHasWorked() {
        Site site = followed(App.of("8080/ 8080/healthz"));

        site.workload().nowAnswers(App.of("8080/ 8080/healthz").toGoogle(App.SILENT));
        site.awaitVisit(502);
        gke.advance(Duration.ofSeconds(40));
        site.workload().nowAnswers(App.of("8080/ 8080/healthz"));
        minutes(30);

        assertThat(writes).isEmpty();
    }

    @Test
    void aSecondWriteDoesNotForgetTheOnlyCheckThatGoogleCanPass() {
        App app = App.of("8080/old 8080/new 8080/newer").toGoogle(App.of("8080/old"));
        Site site = aged(web().replicas(1)
                .probe("/old", 8080)
                .answers("8080/old 8080/new 8080/newer")
                .deploy());
        agent.start();

        site.probe("/new", 8080).answers(app).rollOut();
        minutes(3);
        site.probe("/newer", 8080).answers(app).rollOut();
        minutes(30);

        assertThat(site.checkPath()).isEqualTo("/old");
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void aRestoreThatComputeRefusedForAWhileOutlivesARollout() {
        Site site = drifted(MISLEADING);
        agent.start();
        gke.advance(Duration.ofSeconds(5));
        agent.hooks.fault = call -> call.endsWith(".patch") ? new Failure(Failure.Kind.TRANSIENT, "503") : null;
        minutes(3);
        site.answers(MISLEADING).rollOut().awaitRollout();

        agent.hooks.fault = call -> null;

        assertThat(site.awaitVisit(200)).isLessThan(Duration.ofSeconds(30));
    }

    @Test
    void aLintDoesNotStandInTheWayOfARestore() {
        Site site = drifted(MISLEADING);
        agent.start();
        gke.advance(Duration.ofSeconds(5));
        annotate(site, NAMING, "{\"ports\":{\"8080\":\"other\"}}");
        site.awaitVisit(502);

        assertThat(site.awaitVisit(200)).isLessThan(RESTORE);
        minutes(1);
        expect(site, "Blocked BackendConfigPortUnmatched");
    }

    @Test
    void aLintHoldsBackAChangeThatGainsNothing() {
        Site site = drifted(BOTH);
        annotate(site, NAMING, "{\"ports\":{\"8080\":\"other\"}}");

        expectNoWrite(site, "Blocked BackendConfigPortUnmatched");
    }

    @Test
    void undoTakesNoAnswerForAPass() {
        Site site = aged(
                web().podsLast().probe("/ready", 8080).answers("8080/ready").deploy());
        heal(site);
        agent.stop();
        agent.probePath = Evidence.ProbePath.NONE;

        assertThat(row(agent.once(site, Settings.Task.UNDO, false).findings().get(0)))
                .isEqualTo("Blocked UndoRefused");
        minutes(5);
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void editsByHandADayApartAreEachMended() {
        Site site = aged(web().probe("/ready", 8080).answers("8080/ready").deploy());
        agent.start();

        for (int day = 0; day < 5; day++) {
            site.editCheck("httpHealthCheck: {requestPath: /gone}");
            minutes(3);
            assertThat(site.visit()).isEqualTo(200);
            minutes(24 * 60);
        }
    }

    @Test
    void aMissingAnswerOfGetHealthIsNoConflict() {
        Site site = drifted(BOTH);
        Supplier<Outcome> repair = agent.command(site, Duration.ofMinutes(15));
        assertThat(repair.get().done()).hasSize(1);
        gke.advance(Duration.ofSeconds(10));
        agent.hooks.fault =
                call -> call.endsWith("getHealth") ? new Failure(Failure.Kind.NOT_FOUND, "no such group") : null;
        int calls = agent.hooks.calls;

        assertThat(repair.get().findings().get(0).diagnosis().message()).contains("no such group");
        assertThat(agent.hooks.calls - calls).isLessThan(5);
    }

    @Test
    void anOutageThatNoCheckCuresCostsFewWritesAndEndsWhenItsCauseDoes() {
        App app = App.of("8080/ 8080/healthz");
        Site site = followed(app);

        site.workload().nowAnswers(app.toGoogle(App.SILENT));
        minutes(6 * 60);
        assertThat(writes.size()).isBetween(1, 12);

        site.workload().nowAnswers(app);
        assertThat(site.awaitVisit(200)).isLessThan(Duration.ofMinutes(1));
    }
}
