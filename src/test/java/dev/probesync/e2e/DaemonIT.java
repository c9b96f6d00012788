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
import static dev.probesync.sim.base.Json.items;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Tools;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Change;
import dev.probesync.sim.kube.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code run}, on a cluster with the CRD where nothing goes wrong but the checks. */
class DaemonIT {
    @AutoClose
    private final LiveGke gke = cluster();

    @BeforeEach
    void crd() {
        installCrd(gke);
    }

    @Test
    void curesReportsFollowsAndStops() {
        Site grafana = grafana(gke, "grafana");
        Site spring = managed(gke, "spring");
        Site web = working(gke, "web");
        deploy(gke, grafana, spring, web);

        Replica daemon = new Replica(gke.jar(), "--resync", "2s", "--log-format", "json");

        List.of(grafana, spring, web).forEach(site -> daemon.awaitReady(gke, site, "True Matches"));
        assertThat(List.of(grafana, spring)).allMatch(site -> site.visit() == 200);
        assertThat(daemon.status("/healthz")).isEqualTo(200);
        assertThat(daemon.status("/readyz")).isEqualTo(200);
        daemon.await(
                "the metrics",
                () -> daemon.metrics().contains("probesync_backends{reason=\"Matches\",state=\"InSync\"} 3.0"));
        assertThat(daemon.metrics()).contains("probesync_writes_total{kind=\"PatchHealthCheck\",result=\"ok\"} 1.0");
        assertThat(gke.store().list(Kind.EVENT, NAMESPACE))
                .filteredOn(event -> text(event, "reason").equals("HealthCheckUpdated"))
                .map(event -> text(event, "involvedObject", "kind") + " " + text(event, "involvedObject", "name"))
                .containsExactlyInAnyOrder("Service grafana", "Service spring");

        List<String> written = writes(gke);
        daemon.awaitPasses(gke, 2);
        assertThat(writes(gke)).as("a status that has not changed").isEqualTo(written);

        grafana.editCheck("httpHealthCheck: {requestPath: /edited}");
        daemon.awaitPath(grafana, "/login");

        Ref check = web.backend().sibling(Ref.CHECKS);
        gke.timeline().run(() -> {
            ObjectNode old = web.check();
            gke.compute().delete(Compute.Author.PERSON, check);
            gke.compute()
                    .put(
                            Compute.Author.INGRESS_CONTROLLER,
                            check,
                            Json.merged(old, obj("httpHealthCheck", obj("requestPath", "/"))));
        });
        daemon.awaitPath(web, "/v1");

        Jar.Result result = exits(0, daemon.process.terminate());
        assertThat(result.stdout()).isEmpty();
        List<JsonNode> lines = result.stderr().lines().map(Json::parse).toList();
        assertThat(lines).allMatch(line -> Set.of("INFO", "WARNING").contains(text(line, "severity")));
        assertThat(lines).anyMatch(line -> text(line, "service").equals("grafana"));
        assertThat(text(lines.get(lines.size() - 1), "message")).isEqualTo("Stopped");
    }

    @Test
    void followsAProbeWithinTwoSeconds() {
        Site web = working(gke, "web").deploy();
        Map<String, Long> readyAt = new ConcurrentHashMap<>();
        Map<String, Long> patchedAt = new ConcurrentHashMap<>();
        gke.store().listen(change -> {
            if (containersReady(change)) {
                readyAt.putIfAbsent(
                        change.after()
                                .at("/spec/containers/0/readinessProbe/httpGet/path")
                                .asString(),
                        System.nanoTime());
            }
        });
        gke.compute().listen(write -> {
            if (write.author() == Compute.Author.AGENT) {
                patchedAt.putIfAbsent(text(Checks.block(write.after()), "requestPath"), System.nanoTime());
            }
        });
        Replica daemon = new Replica(gke.jar());
        daemon.awaitReady(gke, web, "True Matches");

        List<Long> millis = new ArrayList<>();
        for (String path : List.of("/v2", "/v3", "/v4")) {
            web.probe(path, 8080).rollOut();
            daemon.await("the patch", () -> patchedAt.containsKey(path));
            millis.add((patchedAt.get(path) - readyAt.get(path)) / 1_000_000);
            daemon.awaitReady(gke, web, "True Matches");
        }

        System.out.println("From a new pod's readiness to the patched check, in ms: " + millis);
        assertThat(Collections.min(millis))
                .as("the best of three, since the machine may be busy")
                .isLessThan(2000);
        assertThat(patches(gke)).hasSize(3);
    }

    private static boolean containersReady(Change change) {
        return change.is(Kind.POD)
                && items(change.after(), "status", "conditions").stream()
                        .anyMatch(c -> text(c, "type").equals("ContainersReady")
                                && text(c, "status").equals("True"));
    }

    @Test
    void aDryRunWritesOnlyStatusAndKubectlCanReadIt() {
        Site grafana = grafana(gke, "grafana");
        Site spring = managed(gke, "spring");
        Site web = working(gke, "web");
        deploy(gke, grafana, spring, web);

        Replica daemon = new Replica(gke.jar(), "--dry-run", "--resync", "1s");
        daemon.awaitReady(gke, web, "True Matches");
        daemon.awaitReady(gke, grafana, "False PortNotDeclared");
        daemon.awaitReady(gke, spring, "False ManagementPort");
        daemon.awaitPasses(gke, 2);

        assertThat(patches(gke)).isEmpty();
        assertThat(writes(gke)).hasSize(6).allMatch(write -> write.contains(" healthchecksyncs/"));

        gke.apiServer().assumeReal();
        exits(0, kubectl("wait", "--for=condition=Ready", "hcs/web", "--timeout=20s"));
        exits(1, kubectl("wait", "--for=condition=Ready", "hcs/grafana", "--timeout=1s"));
        assertThat(kubectl("get", "hcs").stdout().replaceAll(" +", " "))
                .startsWith("NAME READY REASON SYNCED HEALTHY CHECK AGE\n")
                .contains("grafana False PortNotDeclared False False / ", "web True Matches True True /v1 ");
    }

    private Jar.Result kubectl(String... arguments) {
        return gke.jar()
                .command(
                        Tools.require("kubectl").toString(),
                        "-n",
                        NAMESPACE,
                        "--kubeconfig",
                        gke.apiServer().adminKubeconfig().toString())
                .run(arguments);
    }

    @Test
    void aForgedStatusSteersNoWrite() {
        Site victim = working(gke, "victim");
        Site tenant = working(gke, "tenant");
        deploy(gke, victim, tenant);
        Jar jar = gke.jar();
        Replica daemon = new Replica(jar, "--resync", "1s");
        tenant.probe("/v2", 8080).rollOut();
        daemon.awaitPath(tenant, "/v2");
        daemon.awaitReady(gke, tenant, "True Matches");

        JsonNode real = gke.store().get(status(tenant)).at("/status/checks/0");
        ObjectNode elsewhere = Json.merged(
                real,
                obj(
                        "id",
                                text(real, "id")
                                        .replace(
                                                tenant.backend().name(),
                                                victim.backend().name()),
                        "incarnation", text(victim.check(), "id"),
                        "shadow", obj("path", "/v5"),
                        "write",
                                obj(
                                        "from",
                                        obj("path", "/v5"),
                                        "to",
                                        obj("path", "/v4"),
                                        "phase",
                                        "Writing",
                                        "at",
                                        "2020-01-01T00:00:00Z")));
        ObjectNode forged = obj("path", "/v1 HTTP/1.1\r\nX: forged");
        ObjectNode malformed = Json.merged(real, obj("shadow", forged, "write", obj("from", forged)));
        assertThat(text(elsewhere, "id")).contains("victim");
        gke.store().patchStatus(status(tenant), obj("checks", List.of(elsewhere, malformed)));
        daemon.awaitPasses(gke, 2);
        Jar.Result undo = exits(1, jar.run("undo", "shop/tenant", "--force"));

        assertThat(patches(gke)).hasSize(1);
        assertThat(victim.checkPath()).isEqualTo("/v1");
        assertThat(daemon.log() + undo.stdout()).doesNotContain("ERROR", "\r");
    }

    @Test
    void aDamagedRecordIsNamedAndKeptAndStopsOnlyItsOwnService() {
        Site damaged = grafana(gke, "damaged");
        Site other = grafana(gke, "other");
        deploy(gke, damaged, other);
        gke.store().create(Sites.SYNC.object(NAMESPACE, "damaged"));
        ObjectNode record = gke.store().patchStatus(status(damaged), obj("checks", List.of(obj("id", "half"))));

        Replica daemon = new Replica(gke.jar(), "--resync", "1s");
        daemon.awaitReady(gke, other, "True Matches");
        daemon.awaitPasses(gke, 2);
        Jar.Result repair = exits(2, gke.jar().run("repair", "-o", "json"));

        assertThat(Reports.rows(repair))
                .containsExactlyInAnyOrder("damaged:80 Unknown ReadFailed", "other:80 InSync Matches");
        assertThat(List.of(daemon.log(), repair.stderr()))
                .allMatch(said -> said.contains("HealthCheckSync shop/damaged is damaged"));
        assertThat(gke.store().get(status(damaged))).isEqualTo(record);
        assertThat(patches(gke)).hasSize(1);
        assertThat(other.visit()).isEqualTo(200);
    }

    @Test
    void withAReadOnlyRoleItBacksOff() {
        Site grafana = grafana(gke, "grafana").deploy();
        gke.computeApi()
                .allowOnly(
                        Ref.PROJECT,
                        Set.of(
                                "compute.backendServices.list",
                                "compute.backendServices.get",
                                "compute.healthChecks.list",
                                "compute.healthChecks.get",
                                "compute.firewalls.list"));
        long start = System.nanoTime();

        Replica daemon = new Replica(gke.jar(), "--resync", "1s");
        daemon.awaitReady(gke, grafana, "False WriteFailed");
        daemon.awaitPasses(gke, 5);

        List<String> written = writes(gke);
        long tries = gke.computeApi().calls().stream()
                .filter(call -> call.method().endsWith("patch"))
                .count();
        assertThat(tries)
                .as("at least ten seconds apart")
                .isBetween(1L, 1 + Duration.ofNanos(System.nanoTime() - start).toSeconds() / 10);
        assertThat(written)
                .as("for each try its record, the record's removal and the reason; and the record of the next")
                .filteredOn(write -> write.contains("healthchecksyncs/status"))
                .hasSizeBetween(1, 3 * (int) tries + 1);
        assertThat(daemon.log()).contains("compute.healthChecks.update");
    }
}
