package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.patches;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.compute.Ref;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Lists for which Compute could not reach a region. */
class RegionsIT {
    @AutoClose
    private final LiveGke gke = cluster();

    private final Site external = grafana(gke, "external");
    private final Site internal = grafana(gke, "internal").ingress("gce-internal");

    @Test
    void anotherRegionHoldsNothingUp() {
        deploy(gke, external, internal);
        gke.computeApi().unreachable("regions/europe-west4");

        exits(0, gke.jar().run("repair"));

        assertThat(external.checkPath()).isEqualTo("/login");
        assertThat(internal.checkPath()).isEqualTo("/login");
    }

    @Test
    void theClustersRegionHoldsUpOnlyWhatCouldBeInIt() {
        deploy(gke, external, internal, grafana(gke, "routed").gateway());
        gke.computeApi().unreachable(Ref.REGION);

        Jar.Result result = exits(2, gke.jar().run("repair", "--timeout", "20s", "-o", "json"));

        assertThat(Reports.rows(result)).contains("internal:80 Unknown ReadFailed", "routed:80 Unknown ReadFailed");
        assertThat(result.stdout()).contains("could not reach regions/us-central1");
        assertThat(external.checkPath()).isEqualTo("/login");
        assertThat(patches(gke)).hasSize(1);
    }

    @Test
    void aClusterWithNothingListedCouldBeInAnyRegion() {
        internal.deploy();
        gke.computeApi().unreachable(Ref.REGION);

        Jar.Result result = exits(2, gke.jar().run("report", "-o", "json"));

        assertThat(Reports.rows(result)).containsExactly("internal:80 Unknown ReadFailed");
    }
}
