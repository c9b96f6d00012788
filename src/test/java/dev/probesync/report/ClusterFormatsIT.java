package dev.probesync.report;

import dev.probesync.Golden;
import dev.probesync.sim.Gke;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What only a cluster can show: health, the pods' answers, the firewall, and an object that is really missing. */
class ClusterFormatsIT {
    @Test
    void theTableAndTheExplanationArePinned() {
        try (LiveGke gke = Gke.live()) {
            Site.deployAll(
                    gke,
                    List.of(
                            gke.site("monitoring", "grafana")
                                    .port(80, 3000)
                                    .container(container -> container.declares())
                                    .probe("/login", 3000)
                                    .answers("3000/=>302 3000/login"),
                            gke.site("shop", "admin").probe("/private", 8080).answers("8080/private=>302"),
                            gke.site("shop", "docs").answers("8080/"),
                            gke.site("shop", "web").probe("/healthz", 8080).answers("8080/healthz")));
            gke.store()
                    .annotate(new Key(Kind.INGRESS, "shop", "web"), "networking.gke.io/v1beta1.FrontendConfig", "tls");
            Jar jar = gke.jar();

            Golden.matches(
                    "src/test/resources/golden/cluster-report.txt",
                    jar.run("report").stdout());
            Golden.matches(
                    "src/test/resources/golden/cluster-explain.txt",
                    jar.run("explain", "monitoring/grafana")
                            .stdout()
                            .replaceAll("grafana-\\p{XDigit}{10}", "grafana-0123456789")
                            .replaceAll("(grafana-0123456789)-\\w{5}", "$1-xxxxx")
                            .replaceAll("127(\\.\\d+){3} +", "ADDRESS  ")
                            .replaceAll("ENDPOINT +", "ENDPOINT "));
        }
    }
}
