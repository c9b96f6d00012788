package dev.probesync.rules;

import static dev.probesync.rules.RenamedProbeTest.app;
import static dev.probesync.rules.RenamedProbeTest.site;
import static dev.probesync.rules.RenamedProbeTest.strategy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.rules.RenamedProbeTest.Liveness;
import dev.probesync.sim.Site;
import dev.probesync.sim.Workload;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A release that renames the probe's path, and the things that happen to it on the way. */
class InterruptedRolloutsTest extends World {
    private Site renamed(int replicas, String strategy, Liveness liveness) {
        Site site = site(gke, replicas, strategy(strategy), liveness);
        agent.start();
        site.takeFewestHealthy();
        site.probe("/new", 8080).answers(app("/new", liveness)).rollOut();
        return site;
    }

    private void neverChecks(Site site, String path) {
        for (int second = 0; second < 120; second++) {
            gke.advance(Duration.ofSeconds(1));
            assertThat(site.checkPath()).isNotEqualTo(path);
        }
    }

    static Stream<Arguments> moments() {
        return Stream.of("default", "1/0")
                .flatMap(strategy ->
                        IntStream.of(2, 6, 19, 20, 21, 30, 45).mapToObj(second -> Arguments.of(strategy, second)));
    }

    @ParameterizedTest
    @MethodSource("moments")
    void aRestartMakesNoBridgeOfAPathThatAnswersEarly(String strategy, int second) {
        Site site = renamed(3, strategy, Liveness.EARLY);
        gke.advance(Duration.ofSeconds(second));

        agent.start();

        neverChecks(site, "/live");
    }

    @ParameterizedTest
    @MethodSource("moments")
    void norDoesARollback(String strategy, int second) {
        Site site = renamed(10, strategy, Liveness.EARLY);
        gke.advance(Duration.ofSeconds(second));

        site.workload().undo();

        neverChecks(site, "/live");
    }

    @Test
    void aRollbackToTheShadowCheckGetsTheSurgeToo() {
        agent.surge = true;
        Site site = renamed(10, "1/0", Liveness.EARLY);
        minutes(10);
        assertThat(site.checkPath()).isEqualTo("/new");

        site.workload().undo();
        minutes(2);

        assertThat(site.workload().rolledOut()).isTrue();
        assertThat(site.checkPath()).isEqualTo("/old");
        assertThat(site.takeFewestHealthy()).isEqualTo(10);
    }

    @Test
    void aRolloutThatIsStuckOnAnUnreadyPodIsNotSwitchedToItsFewNewPods() {
        Site site = renamed(10, "1/0", Liveness.FAITHFUL);
        gke.await(
                "four new pods",
                Duration.ofMinutes(5),
                () -> site.workload().pods().stream()
                                .filter(pod -> pod.toString().contains("/new") && Services.holds(pod, "Ready"))
                                .count()
                        == 4);
        gke.advance(Duration.ofSeconds(1));
        site.workload().pods().stream()
                .filter(pod -> !Services.holds(pod, "ContainersReady"))
                .forEach(pod -> gke.kubelet()
                        .run(Key.of(pod), App.of("8080/live 8080/new=>503").unready()));

        minutes(15);

        assertThat(site.checkPath()).isEqualTo("/old");
        assertThat(site.takeFewestHealthy()).isEqualTo(6);
    }

    @Test
    void onlyFailingDoesNotKeepABridge() {
        agent.onlyFailing = true;
        Site site = renamed(3, "1/0", Liveness.FAITHFUL);

        minutes(10);

        assertThat(writes).containsExactly("patch", "patch");
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void twoDeploymentsBehindOneServiceAreBothSurged() {
        agent.surge = true;
        Site site = site(gke, 6, strategy("1/0"), Liveness.EARLY);
        Workload other = site.canary("other")
                .replicas(6)
                .rolling(1, 0)
                .probe("/old", 8080)
                .answers(app("/old", Liveness.EARLY));
        other.rollOut();
        minutes(5);
        agent.start();
        site.takeFewestHealthy();

        site.probe("/new", 8080).answers(app("/new", Liveness.EARLY)).rollOut();
        other.probe("/new", 8080).answers(app("/new", Liveness.EARLY)).rollOut();
        minutes(3);

        assertThat(site.checkPath()).isEqualTo("/new");
        assertThat(site.takeFewestHealthy()).isEqualTo(12);
        assertThat(gke.store().list(Kind.DEPLOYMENT, "shop").toString()).doesNotContain("100%");
    }
}
