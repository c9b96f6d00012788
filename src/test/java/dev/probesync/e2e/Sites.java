package dev.probesync.e2e;

import static dev.probesync.sim.base.Json.items;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import java.nio.file.Path;
import java.util.List;

/** The applications that these tests share, and what they ask of a cluster. */
final class Sites {
    static final String NAMESPACE = "shop";
    static final Kind SYNC = Kind.of("probesync.dev/v1alpha1", "HealthCheckSync");

    private Sites() {}

    /** Google's probes skip the sockets: at one a simulated second they would keep a core busy. */
    static LiveGke cluster() {
        return quiet(Gke.live());
    }

    static LiveGke quiet(LiveGke gke) {
        gke.network().probeDirectly();
        return gke;
    }

    static void installCrd(LiveGke gke) {
        gke.apiServer().crds().install(Path.of("deploy/helm/probesync/crds/healthchecksyncs.yaml"));
    }

    /** Down: the port is not declared, so GKE checks the root, which redirects. */
    static Site grafana(LiveGke gke, String name) {
        return gke.site(NAMESPACE, name)
                .replicas(1)
                .port(80, 3000)
                .container(container -> container.declares().probe("/login", 3000))
                .answers("3000/=>302 3000/login");
    }

    /** Down: only the management port answers 200. */
    static Site managed(LiveGke gke, String name) {
        return gke.site(NAMESPACE, name)
                .replicas(1)
                .container(container -> container.declares(8080, 8081).probe("/actuator/health", 8081))
                .answers("8080/=>401 8081/actuator/health");
    }

    /** Healthy and in sync on /v1, with a check so frequent that a change is confirmed in three seconds. */
    static Site working(LiveGke gke, String name) {
        return gke.site(NAMESPACE, name)
                .replicas(1)
                .container(container -> container.probe("/v1", 8080).timings(1, 1))
                .answers("8080/v1 8080/v2 8080/v3 8080/v4 8080/v5");
    }

    /** Rolls a {@link #working} site out with its probe on /v2. */
    static Site drifted(Site site) {
        site.probe("/v2", 8080).rollOut().awaitRollout();
        return site;
    }

    /** The same, but /v2 answers 200 to probesync alone, as behind an allow list. */
    static Site misleading(Site site) {
        return drifted(site.answers(App.of("8080/v1 8080/v2").toGoogle(App.of("8080/v1 8080/v2=>403"))));
    }

    static void deploy(LiveGke gke, Site... sites) {
        Site.deployAll(gke, List.of(sites));
    }

    static List<Compute.Write> patches(LiveGke gke) {
        return gke.compute().writes(Compute.Author.AGENT);
    }

    /** Such as "patch services/web", for each write that the API server took from the product. */
    static List<String> writes(LiveGke gke) {
        return gke.audit().stream()
                .filter(request -> request.writes() && request.code() < 300)
                .map(request -> request.verb() + " " + request.resource() + "/" + request.name())
                .toList();
    }

    static Key status(Site site) {
        return new Key(SYNC, site.key().namespace(), site.key().name());
    }

    /** Such as "True Matches"; empty while there is no status. */
    static String ready(LiveGke gke, Site site) {
        return items(gke.store().get(status(site)), "status", "conditions").stream()
                .filter(condition -> text(condition, "type").equals("Ready"))
                .map(condition -> text(condition, "status") + " " + text(condition, "reason"))
                .findFirst()
                .orElse("");
    }

    static Jar.Result exits(int code, Jar.Result result) {
        assertThat(result.exitCode()).as(result.stdout() + result.stderr()).isEqualTo(code);
        return result;
    }
}
