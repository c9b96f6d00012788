package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.patches;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.LiveGke;
import dev.probesync.sim.kube.Kind;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The namespace that -n names. */
class NamespacesIT {
    @AutoClose
    private final LiveGke gke = cluster();

    @Test
    void oneThatDoesNotExistIsAnErrorAndAnEmptyOneIsNot() {
        gke.store().create(Kind.NAMESPACE.object("", "vacant"));

        assertThat(exits(2, gke.jar().run("report", "-n", "nosuch")).stderr())
                .contains("There is no namespace nosuch.");
        assertThat(exits(0, gke.jar().run("report", "-n", "vacant")).stdout()).contains("No Service is behind");
    }

    @Test
    void repairTakesAServicesNameAlone() {
        grafana(gke, "grafana").deploy();
        grafana(gke, "other").deploy();

        exits(0, gke.jar().run("repair", "grafana", "-n", Sites.NAMESPACE));

        assertThat(patches(gke)).singleElement().asString().contains("grafana");
    }
}
