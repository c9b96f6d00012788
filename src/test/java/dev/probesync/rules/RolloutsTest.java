package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rollout that renames the probe's path, behind the NEG readiness gate. */
class RolloutsTest extends World {
    private static final Duration GATE = Duration.ofMinutes(10);

    private static Site renaming(Gke gke, int replicas, Consumer<dev.probesync.sim.Workload> strategy) {
        Site site = gke.site("shop", "web")
                .replicas(replicas)
                .workload(strategy)
                .probe("/old", 8080)
                .answers("8080/old")
                .deploy();
        gke.advance(Duration.ofMinutes(3));
        site.takeFewestHealthy();
        return site.probe("/new", 8080).answers("8080/new");
    }

    @ParameterizedTest
    @CsvSource({
        // replicas, surge, unavailable, gate timeouts that it takes, fewest healthy endpoints
        "1, 25%, 25%, 0, 1",
        "3, 25%, 25%, 1, 2",
        "10, 25%, 25%, 0, 5",
        "1, 1, 0, 0, 1",
        "3, 1, 0, 1, 2",
        "10, 1, 0, 3, 4"
    })
    void itFinishesWithoutAnOutageWhereItWouldEndInOne(
            int replicas, String surge, String unavailable, int gates, int fewest) {
        Consumer<dev.probesync.sim.Workload> strategy = w -> w.rolling(amount(surge), amount(unavailable));
        Site site = renaming(gke, replicas, strategy);
        agent.start();

        Duration took = site.rollOut().awaitRollout();
        minutes(5);

        assertThat(took)
                .isBetween(
                        GATE.multipliedBy(gates), GATE.multipliedBy(2L * gates).plusMinutes(2));
        assertThat(site.takeFewestHealthy()).isEqualTo(fewest);
        assertThat(site.healthy()).isEqualTo(replicas);
        assertThat(writes).containsExactly("patch");

        Gke without = Gke.inMemory();
        Site alone = renaming(without, replicas, strategy);
        assertThat(alone.rollOut().awaitRollout()).isGreaterThanOrEqualTo(GATE);
        without.advance(Duration.ofMinutes(5));
        assertThat(alone.visit()).isEqualTo(502);
    }

    private static Object amount(String text) {
        return text.endsWith("%") ? text : Integer.valueOf(text);
    }

    @Test
    void belowHalfItWaitsAndOffersTheSurgeAndTheDaemonKeepsToAForcedSwitch() {
        Site site = renaming(gke, 10, w -> w.rolling(1, 0));
        site.rollOut();
        minutes(1);
        assertThat(expect(site, "Pending RolloutStalled").diagnosis().message()).contains("maxSurge");

        agent.once(site, Settings.Task.SYNC, true);

        agent.start();
        gke.advance(Duration.ofSeconds(10));
        assertThat(site.checkPath()).isEqualTo("/new");
        assertThat(writes).containsExactly("patch");
    }

    @Test
    void whenTheNewRevisionServesBothPathsNoPodIsEverDropped() {
        Site site = renaming(gke, 3, w -> w.rolling(1, 0)).answers("8080/old 8080/new");
        agent.start();

        assertThat(site.rollOut().awaitRollout()).isLessThan(Duration.ofMinutes(2));
        minutes(2);

        assertThat(site.takeFewestHealthy()).isEqualTo(3);
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"StatefulSet", "DaemonSet"})
    void otherWorkloadsKeepAHealthyEndpointToo(String kind) {
        Site site = renaming(gke, 3, w -> {
            if (kind.equals("StatefulSet")) {
                w.statefulSet();
            } else {
                w.daemonSet();
            }
        });
        agent.start();

        assertThat(site.rollOut().awaitRollout()).isLessThan(Duration.ofMinutes(2));

        assertThat(site.takeFewestHealthy()).isPositive();
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void recreateIsFollowedOnceAndItsGapIsNotTakenForAFailure() {
        Site site = renaming(gke, 3, dev.probesync.sim.Workload::recreate);
        agent.start();
        assertThat(site.rollOut().awaitRollout()).isLessThan(Duration.ofMinutes(2));
        site.answers("8080/new 8080/old").rollOut().awaitRollout();
        minutes(10);

        assertThat(writes).containsExactly("patch");
        assertThat(site.visit()).isEqualTo(200);
    }

    @Test
    void anUndoIsFollowedBack() {
        Site site = renaming(gke, 2, w -> w.rolling(1, 0));
        agent.start();
        site.rollOut().awaitRollout();
        minutes(3);

        assertThat(site.workload().undo().awaitRollout()).isLessThan(Duration.ofMinutes(2));

        assertThat(site.checkPath()).isEqualTo("/old");
        assertThat(site.takeFewestHealthy()).isPositive();
    }

    @Test
    void midwayThroughAnUndoTheYoungestPodsAreNotTheOnesToFollow() {
        Site site = renaming(gke, 2, w -> w.rolling(2, 0));
        site.rollOut();
        minutes(1);
        site.workload().pause().undo();
        gke.settle();

        assertThat(site.workload().pods()).hasSize(4);
        assertThat(agent.report(site).facts().desired().path()).isEqualTo("/old");
    }

    @Test
    void aPausedRolloutIsNotFollowedUntilItResumes() {
        Site site = renaming(gke, 2, w -> w.rolling(2, 0));
        site.rollOut();
        minutes(1);
        site.workload().pause();
        agent.start();
        minutes(5);
        assertThat(row(agent.last(site))).isEqualTo("Pending RolloutPaused");
        assertThat(writes).isEmpty();

        assertThat(site.workload().resume().awaitRollout()).isLessThan(Duration.ofMinutes(1));
    }

    @Test
    void aPartitionedRolloutIsNotFollowed() {
        Site site = renaming(gke, 2, w -> w.statefulSet().partition(1));
        site.rollOut();
        expectNoWrite(site, "Pending RolloutPaused");
    }

    @Test
    void aCrashingRevisionIsNotFollowed() {
        Site site = renaming(gke, 2, w -> w.rolling(1, 0)).answers(App.CRASHING);
        site.rollOut();
        expectNoWrite(site, "InSync Matches");
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void aCanaryNeverCostsAPassingPodHoweverLargeItIs() {
        Site site = renaming(gke, 1, w -> {});
        site.canary("next").replicas(5).probe("/new", 8080).answers("8080/new").rollOut();
        assertThat(expectNoWrite(site, "Blocked PodsDisagree")).contains("/old", "/new");
    }

    @Test
    void aCanarysCheckIsTakenIfEveryPodPassesIt() {
        Site site = web().probe("/old", 8080).answers("8080/old 8080/new").deploy();
        agent.start();
        site.canary("next").probe("/new", 8080).answers("8080/new").rollOut();
        minutes(5);

        assertThat(site.healthy()).isEqualTo(3);
        assertThat(writes).containsExactly("patch");
    }

    @Test
    void anUnverifiedRolloutStillWaitsForHalf() {
        agent.probePath = Evidence.ProbePath.NONE;
        agent.allowUnverified = true;
        Site site = renaming(gke, 10, w -> w.rolling(1, 0));
        agent.start();
        site.rollOut().awaitRollout();
        assertThat(site.takeFewestHealthy()).isEqualTo(4);
    }

    @Test
    void podChurnThatChangesNoProbeCostsNoCallAndNoRequest() {
        Site site = web().probe("/ready", 8080).answers("8080/ready").deploy();
        heal(site);
        gke.advance(Duration.ofSeconds(2));
        int calls = agent.hooks.calls;
        int asked = agent.hooks.asked;

        site.workload().scale(5);
        gke.advance(Duration.ofSeconds(40));

        assertThat(site.healthy()).isEqualTo(5);
        assertThat(agent.hooks.calls).isEqualTo(calls);
        assertThat(agent.hooks.asked).isEqualTo(asked);
    }
}
