package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.NAMESPACE;
import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.exits;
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
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Today's jar takes over from that of commit 6b43393, on the records that it wrote and a cluster as it left it. */
class UpgradeIT {
    private static final Path OLD = Path.of("src/test/resources/stored/6b43393");
    private static final Key CRD = new Key(Kind.CRD, "", Sites.SYNC.crdName());

    enum Records {
        IN_THE_JOURNAL,
        UNDER_THE_OLD_CRD,
        UNDER_AN_UPGRADED_CRD
    }

    @AutoClose
    private final LiveGke gke = cluster();

    private final Jar jar = gke.jar();
    private final Map<String, Site> sites = new LinkedHashMap<>();

    @BeforeEach
    void asItWasLeft() {
        gke.apiServer().assumeReal();
        Stream.of("done", "confirming", "restored", "undone", "refused", "reverted")
                .forEach(name -> sites.put(name, working(gke, name)));
        sites.put("generated", managed(gke, "generated"));
        deploy(gke, sites.values().toArray(Site[]::new));
        Stream.of("done", "undone", "refused", "reverted").map(sites::get).forEach(Sites::drifted);
        Stream.of("confirming", "restored").map(sites::get).forEach(Sites::misleading);
        Stream.of("done", "confirming")
                .map(sites::get)
                .forEach(site -> site.editCheck("httpHealthCheck: {requestPath: /v2}"));

        ObjectNode config = (ObjectNode) Json.parse(Machine.read(OLD.resolve("backendconfig.json")));
        config.withObjectProperty("metadata").retain("name", "namespace", "labels", "annotations");
        gke.store().apply(config, "probesync", false);
        ObjectNode service = (ObjectNode) Json.parse(Machine.read(OLD.resolve("service.json")));
        service.retain("apiVersion", "kind", "metadata")
                .withObjectProperty("metadata")
                .retain("name", "namespace", "annotations")
                .withObjectProperty("annotations")
                .retain("cloud.google.com/backend-config", "probesync.dev/touched");
        gke.store().apply(service, "probesync", false);

        sites.get("generated").awaitVisit(200);
        sites.get("confirming").awaitVisit(502);
        sites.values().forEach(site -> site.workload().backdate(Duration.ofMinutes(10)));
    }

    /** The file, with the values that differ from one cluster to the next: Compute's id, the pods' hash and the time. */
    private String recorded(String file, Site site) {
        String hash = text(site.workload().pods().get(0), "metadata", "labels", "pod-template-hash");
        return Machine.read(OLD.resolve(file))
                .replaceAll("42\\d{17}", text(site.check(), "id"))
                .replaceAll("-\\p{XDigit}{10}@", "-" + hash + "@")
                .replaceAll(
                        "2027-[-\\d]+T[\\d:.]+Z", Instant.now().minusSeconds(90).toString());
    }

    private void store(Records where) {
        if (where == Records.IN_THE_JOURNAL) {
            Path folder = jar.home().resolve("state/probesync/" + Names.CLUSTER_UID);
            folder.toFile().mkdirs();
            sites.forEach((name, site) -> Machine.write(
                    folder.resolve("shop_" + name + ".json"), recorded("journal/shop_" + name + ".json", site)));
            return;
        }
        gke.apiServer().crds().install(OLD.resolve("crd.yaml"));
        sites.forEach((name, site) -> {
            gke.store().create(Sites.SYNC.object(NAMESPACE, name));
            gke.store().patchStatus(status(site), Json.parse(recorded("status/" + name + ".json", site)));
        });
        if (where == Records.UNDER_AN_UPGRADED_CRD) {
            upgradeCrd();
        }
    }

    private void upgradeCrd() {
        String current = Machine.read(Path.of("deploy/helm/probesync/crds/healthchecksyncs.yaml"));
        gke.store().patch(CRD, obj("spec", Json.yaml(current).get(0).get("spec")));
        Key scratch = Key.of(gke.store().create(Sites.SYNC.object("kube-system", "scratch")));
        Machine.await(
                "the new schema",
                Duration.ofSeconds(30),
                () -> gke.store()
                        .patchStatus(scratch, obj("checks", List.of()))
                        .path("status")
                        .has("checks"));
        gke.store().delete(scratch);
    }

    @ParameterizedTest
    @EnumSource
    void aBadWriteIsRestoredEveryHoldStandsAndAChangeCanBeUndone(Records where) {
        store(where);
        Site done = sites.get("done");

        Jar.Result repair = exits(1, jar.run("repair", "-o", "json"));

        assertThat(Reports.rows(repair))
                .as(repair.stdout())
                .containsExactlyInAnyOrderElementsOf(rows("InSync Matches"));
        assertThat(patches(gke)).hasSize(1);
        assertThat(sites.get("confirming").checkPath()).isEqualTo("/v1");
        assertThat(writes(gke)).allMatch(write -> write.contains("healthchecksyncs"));

        exits(0, jar.run("undo", "shop/done"));

        assertThat(done.checkPath()).isEqualTo("/v1");
        if (where != Records.IN_THE_JOURNAL) {
            JsonNode status = gke.store().get(status(done)).get("status");
            assertThat(status.has("checks")).isEqualTo(where == Records.UNDER_AN_UPGRADED_CRD);
            assertThat(status.has("changes")).isEqualTo(where == Records.UNDER_THE_OLD_CRD);
        }
        holdsStand();
        if (where == Records.UNDER_THE_OLD_CRD) {
            upgradeCrd();
            holdsStand();
        }
    }

    private void holdsStand() {
        Jar.Result again = exits(1, jar.run("repair", "-o", "json"));

        assertThat(Reports.rows(again)).as(again.stdout()).containsExactlyInAnyOrderElementsOf(rows("Skipped Undone"));
        assertThat(patches(gke)).hasSize(2);
        assertThat(sites.values()).allMatch(site -> site.visit() == 200);
    }

    private static List<String> rows(String done) {
        return List.of(
                "done:80 " + done,
                "confirming:80 Blocked Restored",
                "restored:80 Blocked Restored",
                "undone:80 Skipped Undone",
                "refused:80 Blocked WriteRefused",
                "reverted:80 Blocked Reverted",
                "generated:80 InSync Matches");
    }
}
