package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.NAMESPACE;
import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.installCrd;
import static dev.probesync.e2e.Sites.managed;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.working;
import static dev.probesync.e2e.Sites.writes;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Fault;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** {@code repair} and {@code undo}, on a cluster without the CRD. */
class RepairIT {
    @AutoClose
    private final LiveGke gke = cluster();

    private final Jar jar = gke.jar();

    @Test
    void curesWhatIsDownForGoodAndThenWritesNothing() {
        Site grafana = grafana(gke, "grafana").ingress("gce").ingress("gce-internal");
        Site regional = grafana(gke, "regional").ingress("gce-regional-external");
        Site spring = managed(gke, "spring").annotate("example.com/owner", "team-a");
        deploy(gke, grafana, regional, spring);
        List<Site> sites = List.of(grafana, regional, spring);
        assertThat(sites).allMatch(site -> site.visit() >= 502);
        ObjectNode service = gke.store().get(spring.key());
        ObjectNode check = grafana.check();

        Jar.Result first = exits(0, jar.run("repair"));

        assertThat(first.stdout()).contains("/ → /login", "/ → :8081/actuator/health");
        assertThat(sites).allMatch(site -> site.visit() == 200);
        assertThat(patches(gke))
                .extracting(write -> write.ref().regional())
                .containsExactlyInAnyOrder(false, true, true);
        assertThat(grafana.check()).isEqualTo(Json.merged(check, obj("httpHealthCheck", obj("requestPath", "/login"))));
        List<String> written = writes(gke);
        assertThat(written).containsExactly("patch backendconfigs/probesync-spring-80", "patch services/spring");
        ObjectNode annotated = gke.store().get(spring.key());
        assertThat(annotated.get("spec")).isEqualTo(service.get("spec"));
        assertThat(Json.annotation(annotated, "example.com/owner")).isEqualTo("team-a");

        int computeWrites = gke.compute().writes().size();
        IntStream.range(0, 10).forEach(round -> gke.resync());
        Jar.Result second = exits(0, jar.run("repair", "-o", "json"));

        assertThat(Reports.rows(second)).hasSize(4).allMatch(row -> row.endsWith("InSync Matches"));
        assertThat(gke.compute().writes()).hasSize(computeWrites);
        assertThat(writes(gke)).isEqualTo(written);
        assertThat(sites).allMatch(site -> site.visit() == 200);
        assertThat(jar.metadataRequests()).isEmpty();
        assertThat(gke.computeServer().requestsWithCredentials()).isZero();
    }

    @Test
    void eachModeKeepsToItsOwnKindOfWrite() {
        Site grafana = grafana(gke, "grafana");
        Site spring = managed(gke, "spring");
        Site wiki = grafana(gke, "wiki");
        deploy(gke, grafana, spring, wiki);

        Jar.Result compute =
                exits(1, jar.run("repair", "--mode", "compute", "-o", "json", "shop/grafana", "shop/spring"));

        assertThat(Reports.rows(compute))
                .containsExactlyInAnyOrder("grafana:80 InSync Matches", "spring:80 Blocked ModeForbids");
        assertThat(writes(gke)).isEmpty();
        assertThat(patches(gke)).hasSize(1);

        exits(0, jar.run("repair", "--mode", "backendconfig", "shop/wiki", "shop/spring"));

        assertThat(patches(gke)).hasSize(1);
        assertThat(List.of(grafana, spring, wiki)).allMatch(site -> site.visit() == 200);
    }

    @Test
    void givesUpOnAStoppedControllerAtTheTimeoutAndOneFailureStopsNoOther() {
        Site spring = managed(gke, "spring");
        Site first = grafana(gke, "first");
        Site second = grafana(gke, "second");
        deploy(gke, spring, first, second);
        gke.ingress().stall();
        gke.computeApi().failNext(1, "patch", Fault.INVALID);

        Jar.Result result = exits(1, jar.run("repair", "--timeout", "12s", "-o", "json"));

        assertThat(Reports.rows(result))
                .map(row -> row.replaceFirst("first|second", "either"))
                .containsExactlyInAnyOrder(
                        "spring:80 Pending WaitingForGke",
                        "either:80 Blocked WriteRefused",
                        "either:80 InSync Matches");
        assertThat(result.stderr()).contains("still WaitingForGke", "--timeout");

        gke.ingress().resume();
        exits(0, jar.run("repair", "shop/spring"));
        assertThat(spring.visit()).isEqualTo(200);
    }

    @Test
    void changesOnlyTheBlockOfAnAdoptedConfigAndNeverForcesAField() {
        gke.apiServer().assumeReal();
        Site adopted = managed(gke, "adopted").annotate("cloud.google.com/backend-config", "{\"default\":\"theirs\"}");
        Site contested = managed(gke, "contested");
        gke.namespace(NAMESPACE);
        Key theirs = Key.of(gke.store().apply(Json.yaml("""
                apiVersion: cloud.google.com/v1
                kind: BackendConfig
                metadata: {namespace: shop, name: theirs, annotations: {probesync.dev/adopt: "true"}}
                spec: {timeoutSec: 90, securityPolicy: {name: armor}, healthCheck: {requestPath: /old}}
                """).get(0), "helm", false));
        deploy(gke, adopted, contested);
        exits(0, jar.run("repair"));

        assertThat(gke.store().get(theirs).get("spec")).isEqualTo(Json.yaml("""
                timeoutSec: 90
                securityPolicy: {name: armor}
                healthCheck: {type: HTTP, port: 8081, requestPath: /actuator/health}
                """).get(0));
        assertThat(writes(gke))
                .filteredOn(write -> write.contains("backendconfigs"))
                .hasSize(2);
        assertThat(adopted.visit()).isEqualTo(200);

        Key ours = new Key(Kind.BACKEND_CONFIG, NAMESPACE, "probesync-contested-80");
        gke.store().patch(ours, obj("spec", obj("healthCheck", obj("requestPath", "/mine"))));
        gke.resync();
        Jar.Result result = exits(1, jar.run("repair", "shop/contested", "-o", "json"));

        assertThat(Reports.rows(result)).containsExactly("contested:80 Blocked WriteRefused");
        assertThat(result.stdout()).contains("conflict", ".spec.healthCheck.requestPath");
        assertThat(text(gke.store().get(ours), "spec", "healthCheck", "requestPath"))
                .isEqualTo("/mine");
    }

    @ParameterizedTest(name = "with the CRD: {0}")
    @ValueSource(booleans = {true, false})
    void theDaemonLeavesAnUndoneChangeAloneUntilTheProbeChanges(boolean crd) {
        if (crd) {
            installCrd(gke);
        }
        Site web = working(gke, "web").deploy();
        Replica daemon = new Replica(jar, "--resync", "1s");
        web.probe("/v2", 8080).rollOut();
        daemon.awaitPath(web, "/v2");
        daemon.process.awaitOutput("InSync");

        exits(0, jar.run("undo", "shop/web"));
        daemon.awaitPasses(gke, 3);

        assertThat(web.checkPath()).isEqualTo("/v1");
        assertThat(patches(gke)).hasSize(2);
        assertThat(daemon.log()).contains("Undone");
        assertThat(Files.exists(jar.home().resolve("state/probesync/" + Names.CLUSTER_UID + "/shop_web.json")))
                .isEqualTo(!crd);

        web.probe("/v3", 8080).rollOut();
        daemon.awaitPath(web, "/v3");
    }
}
