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
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The real Deployment and ReplicaSet controllers roll out a release that renames the probe's path. */
class ControllerManagerIT {
    private static final int REPLICAS = 4;

    @AutoClose
    private final LiveGke gke = cluster();

    private Site web;

    @BeforeEach
    void deploy() {
        gke.useControllerManager();
        installCrd(gke);
        web = gke.site(NAMESPACE, "web")
                .replicas(REPLICAS)
                .workload(workload -> workload.rolling(1, 0))
                .container(container -> container
                        .probe("/old", 8080)
                        .timings(1, 1)
                        .with("livenessProbe: {httpGet: {path: /live, port: 8080}}"))
                .answers("8080/old 8080/live");
        // Settling does not wait for another process, and GKE reads the probe only from pods that exist.
        web.rollOut().awaitRollout();
        web.deploy();
        // Slow enough that no readiness gate gives up, which would end the rollout without probesync.
        gke.timeScale(2).kubelet().startupTakes(Duration.ofSeconds(1));
        assertThat(web.checkPath()).isEqualTo("/old");
        assertThat(web.takeFewestHealthy()).isEqualTo(REPLICAS);
    }

    @Test
    void aSurgeCarriesItAndMaxSurgeIsPutBack() {
        Replica daemon = daemon();

        web.probe("/new", 8080)
                .answers("8080/new 8080/alive")
                .container(container -> container.with("livenessProbe: {httpGet: {path: /alive, port: 8080}}"))
                .rollOut();

        endsWithoutLoss(daemon);
        assertThat(pathsWritten()).as(daemon.log()).containsExactly("/new");
        assertThat(writes(gke))
                .as(daemon.log())
                .filteredOn("patch deployments/web"::equals)
                .hasSize(2);
    }

    @Test
    void aBridgeCarriesItAndTheDeploymentIsLeftAlone() {
        Replica daemon = daemon();
        App warmingUp = App.of("8080/new=>503 8080/live=>503").unready();

        web.probe("/new", 8080).answers(warmingUp).rollOut();
        // The first warm-up lasts until the daemon has seen it, however busy the machine is.
        daemon.await("the first new pod to be watched", () -> timesAsked("/new") >= 2);
        web.workload().nowAnswers(App.of("8080/new 8080/live").warmingUp(Duration.ofSeconds(2), warmingUp));

        endsWithoutLoss(daemon);
        assertThat(pathsWritten()).as(daemon.log()).containsExactly("/live", "/new");
        assertThat(writes(gke)).as(daemon.log()).doesNotContain("patch deployments/web");
    }

    private Replica daemon() {
        Replica daemon = new Replica(gke.jar(), "--surge");
        daemon.await("its first look at the Service", () -> gke.store().get(Sites.status(web)) != null);
        return daemon;
    }

    private void endsWithoutLoss(Replica daemon) {
        daemon.await("the rollout to end", web.workload()::rolledOut);
        daemon.awaitPath(web, "/new");
        daemon.await("maxSurge to be 1", () -> maxSurge().equals("1"));
        // Long enough for a check that the pods fail to take them out.
        gke.advance(Duration.ofSeconds(6));
        exits(0, daemon.process.terminate());

        assertThat(web.takeFewestHealthy()).as(daemon.log()).isEqualTo(REPLICAS);
        assertThat(web.visit()).isEqualTo(200);
        assertThat(maxSurge()).isEqualTo("1");
        assertThat(web.workload().pods()).hasSize(REPLICAS).allSatisfy(pod -> {
            assertThat(pod.at("/spec/containers/0/readinessProbe/httpGet/path").asString())
                    .isEqualTo("/new");
            assertThat(Services.holds(pod, Kubelet.GATE)).isTrue();
            assertThat(items(pod, "metadata", "managedFields"))
                    .anyMatch(entry -> text(entry, "manager").equals("kube-controller-manager"));
        });
    }

    private String maxSurge() {
        return text(gke.store().get(web.workload().key()), "spec", "strategy", "rollingUpdate", "maxSurge");
    }

    private List<String> pathsWritten() {
        return patches(gke).stream()
                .map(write -> text(Checks.block(write.after()), "requestPath"))
                .toList();
    }

    private long timesAsked(String path) {
        return gke.network().hits(Ask.Caller.AGENT).stream()
                .filter(hit -> hit.ask().path().equals(path))
                .count();
    }
}
