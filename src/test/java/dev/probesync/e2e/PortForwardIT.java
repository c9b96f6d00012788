package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.working;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.apiserver.PortForwarding;
import dev.probesync.sim.pod.Ask;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code --verify auto} from outside the cluster. */
class PortForwardIT {
    @AutoClose
    private final LiveGke gke = cluster();

    @Test
    void anAnswerCanVetoAWriteButNeverAuthorisesOneToAHealthyBackend() {
        gke.apiServer().assumeReal();
        Site down = grafana(gke, "down");
        // Its pod waits at the readiness gate, and its check allows less time than the tunnel takes to open.
        Site vetoed =
                grafana(gke, "vetoed").answers("3000/=>302 3000/login=>302").podsLast();
        Site healthy = working(gke, "healthy");
        deploy(gke, down, vetoed, healthy);
        healthy.probe("/v2", 8080).rollOut().awaitRollout();
        vetoed.editCheck("{timeoutSec: 1}");
        gke.timeScale(10);
        vetoed.container(container -> container.env("RESTARTED", "yes"))
                .workload()
                .recreate()
                .rollOut();
        gke.advance(Duration.ofSeconds(20));
        List.of(down, vetoed, healthy).forEach(site -> site.workload().backdate(Duration.ofMinutes(10)));

        try (PortForwarding kubelets = new PortForwarding(gke.store(), Duration.ofMillis(1500))) {
            Jar.Result result = exits(1, gke.jar().env("PROBESYNC_VERIFY", null).run("repair", "-o", "json"));

            assertThat(Reports.rows(result))
                    .as(result.stdout())
                    .containsExactlyInAnyOrder(
                            "down:80 InSync Matches",
                            "vetoed:80 Blocked ProbeRejected",
                            "healthy:80 Blocked CannotVerify");
            assertThat(patches(gke)).hasSize(1);
            assertThat(gke.network().hits(Ask.Caller.AGENT)).hasSize(kubelets.tunnels());
        }
    }

    @Test
    void aDriftedRowSaysWhenNoPodCouldBeAsked() {
        Jar jar = new Account(gke, Account.RULES).jar().env("PROBESYNC_VERIFY", null);
        grafana(gke, "grafana").deploy().workload().backdate(Duration.ofMinutes(10));

        Jar.Result result = exits(1, jar.run("report"));

        assertThat(result.stdout().replaceAll("\\s+", " "))
                .contains("Drifted shop/grafana:80", "No pod could be asked for /login");
        assertThat(gke.network().hits(Ask.Caller.AGENT)).isEmpty();
    }

    @Test
    void withoutThePermissionNoPodIsAskedAndNothingHangs() {
        Jar jar = new Account(gke, Account.RULES).jar().env("PROBESYNC_VERIFY", null);
        Site web = working(gke, "web").deploy();
        web.probe("/v2", 8080).rollOut().awaitRollout();
        web.editCheck("{checkIntervalSec: 120, timeoutSec: 120}");
        long start = System.nanoTime();

        Jar.Result result = exits(1, jar.run("repair", "-o", "json"));

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(60));
        assertThat(Reports.rows(result)).containsExactly("web:80 Blocked CannotVerify");
        assertThat(gke.audit())
                .anyMatch(request -> request.resource().equals("pods/portforward") && request.code() == 403);
        assertThat(gke.network().hits(Ask.Caller.AGENT)).isEmpty();
    }
}
