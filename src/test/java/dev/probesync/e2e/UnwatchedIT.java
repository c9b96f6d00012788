package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.drifted;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.misleading;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.working;
import static dev.probesync.e2e.Sites.writes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code repair} leaves no change to a working backend behind that it has not watched to its end. */
class UnwatchedIT {
    @AutoClose
    private final LiveGke gke = cluster();

    private final Jar jar = gke.jar();

    private void leavesAlone(Site web, Jar.Result result) {
        assertThat(Reports.rows(exits(1, result))).containsExactly("web:80 Blocked CannotWatch");
        assertThat(patches(gke)).isEmpty();
        assertThat(writes(gke)).isEmpty();
        assertThat(web.checkPath()).isEqualTo("/v1");
    }

    @Test
    void beginsNoChangeThatWouldOutlastItsTimeout() {
        Site web = drifted(working(gke, "web").deploy());

        leavesAlone(web, jar.env("PROBESYNC_PROBER_DELAY", null).run("repair", "--timeout", "1m", "-o", "json"));
    }

    @Test
    void beginsNoChangeBehindAnInstanceGroupWhoseFailureWouldShowTooLate() {
        Site web = drifted(working(gke, "web").nodePort().deploy());

        leavesAlone(web, jar.run("repair", "--timeout", "10m", "-o", "json"));
    }

    @ParameterizedTest
    @CsvSource({"TERM, 143", "INT, 130"})
    void takesBackAnUnconfirmedChangeOnASignal(String signal, int exitCode) {
        Site web = drifted(working(gke, "web").deploy());
        // A background job inherits an ignored SIGINT.
        Jar.Running repair = jar.under("env", "--default-signal=INT")
                .start("repair", "--prober-delay", "2m")
                .awaitOutput("/v1 → /v2");
        assertThat(web.checkPath()).isEqualTo("/v2");

        repair.signal(signal);

        assertThat(exits(exitCode, repair.await()).stdout()).containsOnlyOnce("/v2 → /v1");
        assertThat(web.checkPath()).isEqualTo("/v1");
        assertThat(patches(gke)).hasSize(2);
        assertThat(web.visit()).isEqualTo(200);
    }

    @Test
    void takesBackAtItsTimeoutABackendConfigThatGkeHasYetToApply() {
        Site web = misleading(working(gke, "web").deploy());
        web.takeFewestHealthy();
        gke.ingress().stall();

        exits(1, jar.run("repair", "--mode", "backendconfig", "--timeout", "15s"));
        gke.ingress().resume();
        gke.resync();
        gke.advance(Duration.ofMinutes(1));

        assertThat(writes(gke)).startsWith("patch backendconfigs/probesync-web-80", "patch services/web");
        assertThat(web.checkPath()).isEqualTo("/v1");
        assertThat(web.takeFewestHealthy()).isEqualTo(1);
    }

    @Test
    void inAPodWithoutTheCrdChangesOnlyWhatIsDown() {
        Jar pod = new Account(gke, Account.RULES).inCluster();
        Site web = working(gke, "web");
        Site grafana = grafana(gke, "grafana");
        deploy(gke, web, grafana);
        drifted(web);

        Jar.Result result = exits(1, pod.run("repair", "-o", "json"));

        assertThat(Reports.rows(result))
                .containsExactlyInAnyOrder("web:80 Blocked CannotWatch", "grafana:80 InSync Matches");
        assertThat(patches(gke)).hasSize(1);
        assertThat(web.checkPath()).isEqualTo("/v1");
        assertThat(grafana.visit()).isEqualTo(200);
    }
}
