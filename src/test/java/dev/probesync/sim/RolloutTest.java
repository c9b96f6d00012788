package dev.probesync.sim;

import static dev.probesync.sim.base.Json.annotation;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Store;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutTest {
    private final Gke gke = Gke.inMemory();

    private static Site site(Gke gke, int replicas) {
        return gke.site("shop", "web").probe("/old", 8080).answers("8080/old").replicas(replicas);
    }

    private static List<String> probePaths(Workload workload) {
        return workload.pods().stream()
                .map(pod -> text(pod.at("/spec/containers/0/readinessProbe/httpGet/path")))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 3", "10, 8"})
    void aCompatibleRolloutKeepsItsAvailability(int replicas, int fewest) {
        Site site = site(gke, replicas).deploy();
        site.takeFewestHealthy();

        Duration took =
                site.probe("/new", 8080).answers("8080/old 8080/new").rollOut().awaitRollout();

        assertThat(took).isLessThan(Duration.ofMinutes(2));
        assertThat(site.takeFewestHealthy()).isEqualTo(fewest);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void renamingThePathWaitsOutTheGateAndEndsInAnOutage(int replicas) {
        Site site = site(gke, replicas).deploy();

        Duration took = site.probe("/new", 8080).answers("8080/new").rollOut().awaitRollout();

        assertThat(took.toMinutes()).isEqualTo(20L * replicas);
        assertThat(site.visit()).isEqualTo(502);
    }

    @Test
    void aCrashingRevisionStallsUntilItIsUndone() {
        Site site = site(gke, 3).deploy();
        Workload workload = site.probe("/new", 8080).answers(App.CRASHING).rollOut();
        gke.advance(Duration.ofHours(1));
        assertThat(probePaths(workload)).containsExactlyInAnyOrder("/old", "/old", "/old", "/new");

        workload.undo().awaitRollout();

        assertThat(probePaths(workload)).containsExactly("/old", "/old", "/old");
        assertThat(annotation(gke.store().get(workload.key()), "deployment.kubernetes.io/revision"))
                .isEqualTo("3");
    }

    @Test
    void aPausedRolloutStandsStill() {
        Site site = site(gke, 3).deploy();
        Workload workload = site.probe("/new", 8080).rollOut();
        gke.advance(Duration.ofSeconds(1));
        workload.pause();
        gke.advance(Duration.ofHours(1));
        assertThat(probePaths(workload)).containsExactlyInAnyOrder("/old", "/old", "/old", "/new");

        workload.resume().awaitRollout();

        assertThat(probePaths(workload)).containsOnly("/new");
    }

    @Test
    void recreateGoesThroughZero() {
        Site site = site(gke, 3).workload(Workload::recreate).deploy();
        site.takeFewestHealthy();

        site.probe("/new", 8080).rollOut().awaitRollout();

        assertThat(site.takeFewestHealthy()).isZero();
        assertThat(site.healthy()).isEqualTo(3);
    }

    @Test
    void aStatefulSetStopsAtItsPartition() {
        Site site = site(gke, 3).workload(Workload::statefulSet).deploy();
        Workload workload = site.workload().partition(2).probe("/new", 8080).rollOut();
        gke.advance(Duration.ofHours(1));
        assertThat(probePaths(workload)).containsExactly("/old", "/old", "/new");

        workload.partition(0).rollOut().awaitRollout();

        assertThat(probePaths(workload)).containsOnly("/new");
    }

    @Test
    void aDaemonSetReplacesOneNodesPodAtATime() {
        Site site = site(gke, 1).workload(Workload::daemonSet).deploy();
        site.takeFewestHealthy();

        site.probe("/new", 8080).rollOut().awaitRollout();

        assertThat(site.takeFewestHealthy()).isEqualTo(1);
        assertThat(probePaths(site.workload())).containsExactly("/new", "/new");
    }

    @Test
    void aCanaryJoinsTheServiceAndScalingToZeroLeavesOnlyIt() {
        Site site = site(gke, 2).deploy();
        site.canary("web-canary").answers("8080/old").rollOut().awaitRollout();
        assertThat(site.healthy()).isEqualTo(3);

        site.workload().scale(0).awaitRollout();

        assertThat(site.healthy()).isEqualTo(1);
    }

    @Test
    void aHistoryRepeatsExactly() {
        Supplier<String> history = () -> {
            Gke fresh = Gke.inMemory();
            site(fresh, 3)
                    .ingress("gce")
                    .gateway()
                    .deploy()
                    .probe("/new", 8080)
                    .answers("8080/new")
                    .rollOut();
            fresh.advance(Duration.ofHours(1));
            return fresh.store().list(Kind.POD, Store.ALL) + ""
                    + fresh.compute().writes();
        };

        assertThat(history.get()).isEqualTo(history.get());
    }
}
