package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.NAMESPACE;
import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.installCrd;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.writes;
import static dev.probesync.sim.base.Json.items;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Ask;
import dev.probesync.sim.workload.Kubelet;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The real Deployment and ReplicaSet controllers roll out releases that rename the probe's path. */
class ControllerManagerIT {
    private static final int REPLICAS = 4;
    private static final App WARMING_UP =
            App.of("8080/ready=>503 8080/live=>503").unready();

    @AutoClose
    private final LiveGke gke = cluster();

    /** Both at once, because starting the programs takes longer than a rollout. */
    @Test
    void aSurgeAndABridgeEachCarryAReleaseWithoutLosingAnEndpoint() {
        gke.useControllerManager();
        installCrd(gke);
        Site surged = deploy("surged");
        Site bridged = deploy("bridged");
        List<Site> sites = List.of(surged, bridged);
        JsonNode strategy = strategy(surged);
        // Slow enough that no readiness gate gives up, which would end a rollout without probesync.
        gke.timeScale(2).kubelet().startupTakes(Duration.ofSeconds(1));
        Replica daemon = new Replica(gke.jar(), "--surge");
        sites.forEach(site -> daemon.await(
                "its first look at " + site.key(), () -> gke.store().get(Sites.status(site)) != null));

        // The liveness path moves too, so nothing passes on both revisions.
        surged.probe("/new", 8080)
                .answers("8080/new 8080/alive")
                .container(container -> container.with("livenessProbe: {httpGet: {path: /alive, port: 8080}}"))
                .rollOut();
        bridged.probe("/ready", 8080).answers(WARMING_UP).rollOut();
        // The first warm-up lasts until the daemon has seen it, however busy the machine is.
        daemon.await("the first new pod to be watched", () -> timesAsked("/ready") >= 2);
        bridged.workload().nowAnswers(App.of("8080/ready 8080/live").warmingUp(Duration.ofSeconds(2), WARMING_UP));

        sites.forEach(site -> daemon.await("the rollout of " + site.key() + " to end", site.workload()::rolledOut));
        daemon.awaitPath(surged, "/new");
        daemon.awaitPath(bridged, "/ready");
        daemon.await("the strategy to be put back", () -> strategy(surged).equals(strategy));
        // Long enough for a check that the pods fail to take them out.
        gke.advance(Duration.ofSeconds(6));
        exits(0, daemon.process.terminate());

        assertThat(sites).as(daemon.log()).allSatisfy(site -> {
            assertThat(site.takeFewestHealthy()).isEqualTo(REPLICAS);
            assertThat(site.visit()).isEqualTo(200);
            assertThat(strategy(site)).isEqualTo(strategy);
        });
        hasOnlyPodsThatProbe(surged, "/new");
        hasOnlyPodsThatProbe(bridged, "/ready");
        assertThat(pathsWritten(surged)).as(daemon.log()).containsExactly("/new");
        assertThat(pathsWritten(bridged)).as(daemon.log()).containsExactly("/live", "/ready");
        assertThat(writes(gke))
                .as(daemon.log())
                .filteredOn(write -> write.contains(" deployments"))
                .containsExactly("patch deployments/surged", "patch deployments/surged");
    }

    private Site deploy(String name) {
        Site site = gke.site(NAMESPACE, name)
                .replicas(REPLICAS)
                .workload(workload -> workload.rolling(1, 0))
                .container(container -> container
                        .probe("/old", 8080)
                        .timings(1, 1)
                        .with("livenessProbe: {httpGet: {path: /live, port: 8080}}"))
                .answers("8080/old 8080/live");
        // Settling does not wait for another process, and GKE reads the probe only from pods that exist.
        site.rollOut().awaitRollout();
        site.deploy();
        assertThat(site.checkPath()).isEqualTo("/old");
        assertThat(site.takeFewestHealthy()).isEqualTo(REPLICAS);
        return site;
    }

    /** Each was made by the real controller, and had to pass the readiness gate. */
    private static void hasOnlyPodsThatProbe(Site site, String path) {
        assertThat(site.workload().pods()).hasSize(REPLICAS).allSatisfy(pod -> {
            assertThat(pod.at("/spec/containers/0/readinessProbe/httpGet/path").asString())
                    .isEqualTo(path);
            assertThat(Services.holds(pod, Kubelet.GATE)).isTrue();
            assertThat(items(pod, "metadata", "managedFields"))
                    .anyMatch(entry -> text(entry, "manager").equals("kube-controller-manager"));
        });
    }

    private JsonNode strategy(Site site) {
        return gke.store().get(site.workload().key()).at("/spec/strategy");
    }

    private List<String> pathsWritten(Site site) {
        return patches(gke).stream()
                .filter(write -> text(write.after(), "name").contains(site.key().name()))
                .map(write -> text(Checks.block(write.after()), "requestPath"))
                .toList();
    }

    private long timesAsked(String path) {
        return gke.network().hits(Ask.Caller.AGENT).stream()
                .filter(hit -> hit.ask().path().equals(path))
                .count();
    }
}
