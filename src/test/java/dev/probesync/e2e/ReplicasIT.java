package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.NAMESPACE;
import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.installCrd;
import static dev.probesync.e2e.Sites.managed;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.status;
import static dev.probesync.e2e.Sites.working;
import static dev.probesync.e2e.Sites.writes;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.compute.Fault;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** More than one process, and processes that die. */
class ReplicasIT {
    private static final Key LEASE = new Key(Kind.LEASE, NAMESPACE, "probesync");

    @AutoClose
    private final LiveGke gke = cluster();

    @BeforeEach
    void crd() {
        installCrd(gke);
    }

    @Test
    void oneReplicaWritesAndTheOtherTakesOver() {
        Site web = working(gke, "web").deploy();
        Replica first = replica("first");
        first.await("the Lease", first::leads);
        Replica second = replica("second");
        second.process.awaitOutput("is held by first_");
        assertThat(second.status("/readyz")).isEqualTo(200);

        follow(first, web, "/v2");
        assertThat(second.leads()).isFalse();
        assertThat(second.log()).doesNotContain("/v2");

        exits(0, first.process.terminate());
        assertThat(holder()).as("handed over, not left to expire").doesNotStartWith("first_");
        follow(second, web, "/v3");

        Replica third = replica("third");
        second.process.kill();
        long killed = System.nanoTime();
        third.await("the Lease to expire", third::leads);
        System.out.println("Failover after kill -9, in ms: " + (System.nanoTime() - killed) / 1_000_000);
        follow(third, web, "/v4");
        assertThat(patches(gke)).hasSize(3);

        gke.store().patch(LEASE, obj("spec", obj("holderIdentity", "usurper", "leaseDurationSeconds", 3600)));
        third.await("it to stand by", () -> !third.leads());
        web.probe("/v5", 8080).rollOut().awaitRollout();
        Machine.sleep(Duration.ofSeconds(2));
        assertThat(web.checkPath()).isEqualTo("/v4");

        gke.store().delete(LEASE);
        third.awaitPath(web, "/v5");
    }

    private Replica replica(String name) {
        return new Replica(gke.jar().env("HOSTNAME", name), "--lease", "shop/probesync");
    }

    private String holder() {
        return text(gke.store().get(LEASE), "spec", "holderIdentity");
    }

    private void follow(Replica replica, Site site, String path) {
        site.probe(path, 8080).rollOut();
        replica.awaitPath(site, path);
        replica.awaitReady(gke, site, "True Matches");
    }

    @Test
    void aRepairThatOverlapsTheDaemonRepeatsNoWrite() {
        Site[] sites = {grafana(gke, "a"), grafana(gke, "b"), grafana(gke, "c"), managed(gke, "spring")};
        deploy(gke, sites);
        // Long enough that whichever comes second finds the other's writes under way.
        gke.computeApi().operations().take(Duration.ofSeconds(8));

        Jar.Running repair = gke.jar().start("repair");
        Replica daemon = new Replica(gke.jar());

        exits(0, repair.await());
        Stream.of(sites).forEach(site -> daemon.awaitReady(gke, site, "True Matches"));
        assertThat(gke.computeApi().calls())
                .filteredOn(call -> call.method().endsWith("patch"))
                .hasSize(3);
        assertThat(writes(gke))
                .filteredOn(write -> write.startsWith("patch"))
                .containsExactly("patch backendconfigs/probesync-spring-80", "patch services/spring");
    }

    @Test
    void theNextProcessFinishesWhatAKilledOneRecorded() {
        Site web = working(gke, "web").deploy();
        web.probe("/v2", 8080).rollOut().awaitRollout();
        gke.computeApi().failNext(1, "patch", Fault.HANG);
        Replica doomed = new Replica(gke.jar());
        doomed.await("the patch", () -> gke.computeApi().calls().stream().anyMatch(call -> call.status() == 0));

        doomed.process.kill();

        assertThat(gke.store()
                        .get(status(web))
                        .at("/status/checks/0/write/phase")
                        .asString())
                .isEqualTo("Writing");
        assertThat(web.checkPath()).isEqualTo("/v1");
        exits(0, gke.jar().run("repair"));
        assertThat(web.checkPath()).isEqualTo("/v2");
        assertThat(patches(gke)).hasSize(1);
        assertThat(gke.store()
                        .get(status(web))
                        .at("/status/checks/0/write/from/path")
                        .asString())
                .isEqualTo("/v1");
    }
}
