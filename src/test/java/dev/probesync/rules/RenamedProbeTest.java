package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.health.Health;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A release that renames the probe's path, each time beside the same release without the rename and without probesync. */
class RenamedProbeTest extends World {
    private static final Duration WARM_UP = Duration.ofSeconds(15);
    private static final String LIVENESS = "livenessProbe: {httpGet: {path: /live, port: 8080}}";

    /** What the other paths of both revisions do. */
    enum Liveness {
        /** It fails until the pod is ready. */
        FAITHFUL,
        /** It passes during the warm-up. */
        EARLY
    }

    /** {@code unreadyWithTraffic} counts seconds. */
    private record Result(Duration took, int fewestServing, int unreadyWithTraffic) {}

    static App app(String probed, Liveness liveness) {
        return App.of("8080/live 8080" + probed)
                .warmingUp(
                        WARM_UP,
                        App.of("8080" + probed + "=>503 8080/live" + (liveness == Liveness.EARLY ? "" : "=>503")));
    }

    static Site site(Gke gke, int replicas, Consumer<Site> shape, Liveness liveness) {
        Site site = gke.site("shop", "web")
                .replicas(replicas)
                .container(c -> c.with(LIVENESS))
                .probe("/old", 8080)
                .answers(app("/old", liveness));
        shape.accept(site);
        site.deploy();
        gke.advance(Duration.ofMinutes(4));
        return site;
    }

    static Consumer<Site> strategy(String name) {
        return site -> {
            switch (name) {
                case "default" -> site.workload().rolling("25%", "25%");
                case "1/0" -> site.workload().rolling(1, 0);
                case "100%/0" -> site.workload().rolling("100%", 0);
                case "StatefulSet" -> site.workload().statefulSet();
                case "DaemonSet" -> site.workload().daemonSet();
                default -> site.gateway().workload().rolling(1, 0);
            }
        };
    }

    /** Rolls out, and with {@code rollBack} undoes that once the first new pods have been ready for a moment. */
    private static Result release(Gke gke, Site site, String path, Liveness liveness, boolean rollBack) {
        site.probe(path, 8080).answers(app(path, liveness)).rollOut();
        int fewest = Integer.MAX_VALUE;
        int unready = 0;
        int seconds = 0;
        int took = 0;
        for (; seconds < took + 240 && seconds < 7200; seconds++) {
            if (rollBack && seconds == 22) {
                site.workload().undo();
            }
            gke.advance(Duration.ofSeconds(1));
            List<Boolean> ready = gke.health().traffic(site.backend()).stream()
                    .filter(Health.Traffic::healthy)
                    .map(endpoint -> gke.network().appAt(endpoint.address()).ready())
                    .toList();
            fewest = Math.min(fewest, Collections.frequency(ready, true));
            unready += ready.contains(false) ? 1 : 0;
            took = site.workload().rolledOut() ? took : seconds + 1;
        }
        return new Result(Duration.ofSeconds(took), fewest, unready);
    }

    private Site keepsUpWithTheBaseline(int replicas, String strategy, Liveness liveness, boolean rollBack) {
        Gke plain = Gke.inMemory();
        Site unrenamed = site(plain, replicas, strategy(strategy), liveness);
        Site site = site(gke, replicas, strategy(strategy), liveness);
        agent.start();
        if (strategy.equals("Gateway")) {
            // A Gateway has no working check until a policy gives it one.
            new Agent(plain).repair(unrenamed);
        }
        plain.advance(Duration.ofMinutes(4));
        minutes(4);
        writes.clear();

        Result baseline = release(plain, unrenamed, "/old", liveness, rollBack);
        Result renamed = release(gke, site, "/new", liveness, rollBack);

        String row = "%d, %s, %s, rollback %s: %s against %s"
                .formatted(replicas, strategy, liveness, rollBack, renamed, baseline);
        if (Boolean.getBoolean("table")) {
            System.out.println(row);
        }
        assertThat(renamed.fewestServing()).as(row).isGreaterThanOrEqualTo(baseline.fewestServing());
        assertThat(renamed.took()).as(row).isLessThanOrEqualTo(baseline.took().plusSeconds(60));
        assertThat(renamed.unreadyWithTraffic()).as(row).isZero();
        assertThat(site.checkPath()).isEqualTo(rollBack ? "/old" : "/new");
        return site;
    }

    static Stream<Arguments> rollouts() {
        return Stream.of(1, 3, 10, 50)
                .flatMap(replicas -> Stream.of("default", "1/0")
                        .flatMap(strategy ->
                                Stream.of(false, true).map(back -> Arguments.of(replicas, strategy, back))));
    }

    @ParameterizedTest
    @MethodSource("rollouts")
    void aBridgeCarriesIt(int replicas, String strategy, boolean rollBack) {
        keepsUpWithTheBaseline(replicas, strategy, Liveness.FAITHFUL, rollBack);
        assertThat(writes).containsOnly("patch");
    }

    @ParameterizedTest
    @MethodSource("rollouts")
    void withoutABridgeASurgeCarriesItAndIsPutBack(int replicas, String strategy, boolean rollBack) {
        agent.surge = true;
        Site site = keepsUpWithTheBaseline(replicas, strategy, Liveness.EARLY, rollBack);
        assertThat(maxSurge(site)).isEqualTo(strategy.equals("default") ? "25%" : "1");
    }

    @ParameterizedTest
    @CsvSource({"3,StatefulSet", "2,DaemonSet", "10,Gateway"})
    void otherWorkloadsAndGatewaysGetTheBridgeToo(int replicas, String kind) {
        keepsUpWithTheBaseline(replicas, kind, Liveness.FAITHFUL, false);
    }

    @Test
    void aGatewayGetsTheSurgeToo() {
        agent.surge = true;
        keepsUpWithTheBaseline(10, "Gateway", Liveness.EARLY, false);
    }

    @Test
    void theSwitchWaitsForAWholeNewSetThatIsOnItsWay() {
        Site site = site(gke, 10, strategy("100%/0"), Liveness.EARLY);
        agent.start();
        site.takeFewestHealthy();
        site.probe("/new", 8080).answers(app("/new", Liveness.EARLY)).rollOut();
        gke.advance(Duration.ofSeconds(1));
        site.workload().pods().stream()
                .filter(pod -> Json.text(pod, "status", "podIP").isEmpty())
                .limit(4)
                .forEach(pod -> gke.kubelet()
                        .run(Key.of(pod), App.of("8080/new").warmingUp(Duration.ofSeconds(100), App.SILENT)));

        site.workload().awaitRollout();

        assertThat(site.takeFewestHealthy()).isEqualTo(10);
    }

    private Site stalled() {
        Site site = site(gke, 10, strategy("1/0"), Liveness.EARLY);
        agent.start();
        site.takeFewestHealthy();
        site.probe("/new", 8080).answers(app("/new", Liveness.EARLY)).rollOut();
        return site;
    }

    private String maxSurge(Site site) {
        return Json.text(gke.store().get(site.workload().key()), "spec", "strategy", "rollingUpdate", "maxSurge");
    }

    @Test
    void withNeitherItSaysSoAtOnceWithAPatchThatFinishesItWithoutLoss() {
        Site site = stalled();
        gke.advance(WARM_UP.plusSeconds(5 + 1));

        assertThat(row(agent.last(site))).isEqualTo("Pending RolloutStalled");
        assertThat(gke.store().list(Kind.EVENT, "shop"))
                .anyMatch(event -> Json.text(event, "reason").equals("RolloutStalled")
                        && Json.text(event, "message").contains("kubectl -n shop patch deployment web"));
        String fix = expect(site, "Pending RolloutStalled").diagnosis().fix();
        gke.store()
                .patch(site.workload().key(), Json.parse(fix.substring(fix.indexOf('\'') + 1, fix.lastIndexOf('\''))));

        assertThat(site.workload().awaitRollout()).isLessThan(Duration.ofMinutes(1));
        assertThat(site.takeFewestHealthy()).isEqualTo(10);
        assertThat(writes).containsExactly("patch");
    }

    @Test
    void afterAKillBeforeAnyCallTheStrategyIsStillPutBack() {
        int kills = 0;
        for (boolean killed = true; killed; kills += 3) {
            RenamedProbeTest world = new RenamedProbeTest();
            world.agent.surge = true;
            Site site = world.stalled();
            world.gke.advance(Duration.ofSeconds(19));
            world.agent.hooks.callsToLive = kills;
            world.minutes(3);
            killed = world.agent.hooks.callsToLive == Integer.MAX_VALUE;

            assertThat(site.workload().rolledOut())
                    .as("killed before call %d", kills)
                    .isTrue();
            assertThat(world.maxSurge(site)).as("killed before call %d", kills).isEqualTo("1");
            assertThat(site.takeFewestHealthy())
                    .as("killed before call %d", kills)
                    .isEqualTo(10);
        }
        assertThat(kills).isGreaterThan(30);
    }

    @Test
    void aProcessWithoutTheFlagPutsBackWhatAnotherRaised() {
        agent.surge = true;
        Site site = stalled();
        gke.await("the surge", Duration.ofMinutes(1), () -> maxSurge(site).equals("100%"));
        agent.surge = false;
        agent.start();

        minutes(3);

        assertThat(maxSurge(site)).isEqualTo("1");
    }

    @Test
    void podsThatNeverStartEndTheSurgeAndItIsNotTriedAgain() {
        agent.surge = true;
        Site site = stalled();
        gke.advance(Duration.ofSeconds(10));
        gke.kubelet().startupTakes(Duration.ofHours(1));

        minutes(9);

        assertThat(writes).containsExactly("Deployment web", "Deployment web");
        assertThat(maxSurge(site)).isEqualTo("1");
        assertThat(site.takeFewestHealthy()).isEqualTo(10);
    }

    @Test
    void aToolThatRevertsThePatchBeforeItActsWinsAfterThreeTries() {
        agent.surge = true;
        Site site = stalled();
        gke.store().listen(change -> {
            if (change.is(Kind.DEPLOYMENT) && maxSurge(site).equals("100%")) {
                gke.store()
                        .patch(
                                change.key(),
                                Json.yaml("spec: {strategy: {rollingUpdate: {maxSurge: 1}}}")
                                        .get(0));
            }
        });

        minutes(5);

        assertThat(writes).containsExactly("Deployment web", "Deployment web", "Deployment web");
        assertThat(site.takeFewestHealthy()).isEqualTo(10);
        expect(site, "Pending RolloutStalled");
    }

    @Test
    void aBridgeThatTurnsOutToPassOnAnUnreadyPodIsLeft() {
        Site site = site(gke, 10, strategy("1/0"), Liveness.FAITHFUL);
        agent.start();
        site.probe("/new", 8080).answers(app("/new", Liveness.FAITHFUL)).rollOut();
        gke.await("the bridge", Duration.ofMinutes(1), () -> site.checkPath().equals("/live"));
        site.workload().nowAnswers(app("/new", Liveness.EARLY));

        gke.advance(Duration.ofSeconds(30));

        assertThat(site.checkPath()).isEqualTo("/old");
    }

    @ParameterizedTest
    @CsvSource({"/live,EARLY,/live", "false,FAITHFUL,/old", "/absent,FAITHFUL,/old"})
    void theAnnotationNamesTheBridgeOrForbidsAny(String value, Liveness liveness, String path) {
        Site site = site(gke, 10, strategy("1/0"), liveness);
        annotate(site, "probesync.dev/bridge", value);
        agent.start();
        site.probe("/new", 8080).answers(app("/new", liveness)).rollOut();

        minutes(1);

        assertThat(site.checkPath()).isEqualTo(path);
    }

    @Test
    void aCandidateThatWasNotWatchedThroughAWarmUpIsNoBridge() {
        Site site = site(gke, 10, strategy("1/0"), Liveness.EARLY);
        site.probe("/new", 8080).answers(app("/new", Liveness.EARLY)).rollOut();
        minutes(1);

        agent.start();
        minutes(1);

        assertThat(writes).isEmpty();
    }
}
